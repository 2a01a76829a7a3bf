// Guards Locate's accuracy on real crowds: node tests/accuracy.js FOLDER
// FOLDER has a subfolder for each set, with its images and a task.json. docs/results/locate.md describes it.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { command, folder } from "./node/support.js";

/** The least AP and F1 for a slice of each set, some points under what was measured. */
const FLOORS = [
  ["blood", "learned", "examples", 0.88, 0.82],
  ["blood", "classic", "labelled", 0.82, 0.68],
  ["fish", "learned", "examples", 0.5, 0.53],
  ["nuclei", "classic", "examples", 0.57, 0.59],
  ["apples", "learned", "labelled", 0.7, 0.66],
];
const SEARCHED = 6;

/** A new folder with these images of a set, and their labels as COCO. */
function labelled(set, task, files) {
  const [out, labels] = [folder(), Object.keys(task.examples)];
  for (const file of files) copyFileSync(join(set, file), join(out, file));
  const boxes = files.flatMap((file, index) =>
    task.objects[file].map(({ label, box: [x0, y0, x1, y1] }) => ({
      image_id: index + 1,
      category_id: labels.indexOf(label) + 1,
      bbox: [x0, y0, x1 - x0, y1 - y0],
    })),
  );
  const coco = {
    images: files.map((file, index) => ({ id: index + 1, file_name: file })),
    categories: labels.map((name, index) => ({ id: index + 1, name })),
    annotations: boxes.map((box, index) => ({ id: index + 1, ...box })),
  };
  writeFileSync(join(out, "labels.json"), JSON.stringify(coco));
  return out;
}

for (const [name, method, training, leastAp, leastF1] of FLOORS) {
  const set = join(process.argv[2], name);
  const task = JSON.parse(readFileSync(join(set, "task.json"), "utf8"));
  const searched = Object.keys(task.objects).filter((file) => !task.taught.includes(file));
  const example = (label, { file, box }) => [
    "--example",
    join(set, file),
    "--box",
    `${box}`,
    "--label",
    label,
  ];
  const flags =
    training === "labelled"
      ? ["--learn-from", labelled(set, task, task.taught)]
      : Object.entries(task.examples).flatMap(([label, boxes]) =>
          boxes.flatMap((one) => example(label, one)),
        );
  const truth = labelled(set, task, searched.slice(0, SEARCHED));
  const { ap50, f1 } = command("evaluate", "locate", truth, "--method", method, ...flags);
  const passes = ap50 >= leastAp && f1 >= leastF1;
  console.log(
    `${passes ? "ok" : "FAILED"} ${name}, ${method}, ${training}: AP ${ap50.toFixed(2)}, F1 ${f1.toFixed(2)}`,
  );
  if (!passes) process.exitCode = 1;
}
