// Corrections teach the search, and what it has learned can be kept.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { command, folder, overlap, paint, png } from "../node/support.js";
import { boxesByPhoto, exported, searched } from "./labelling.js";
import { button, clickAt, dragBox, drop, visit } from "./support.js";

const RADIUS = 16;

/** Twelve discs on a jittered grid. Every third has a dark dot, and is not wanted. */
const discsOf = (photo) =>
  Array.from({ length: 12 }, (_, index) => ({
    x: 45 + 75 * (index % 4) + ((7 * index + 11 * photo) % 17),
    y: 40 + 70 * Math.floor(index / 4) + ((5 * index + 3 * photo) % 13),
    isWanted: (index + photo) % 3 > 0,
  }));

const boxOf = ({ x, y }) => [x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS];

function sheet(photo) {
  const discs = discsOf(photo);
  function colour(x, y) {
    const [noise, away] = [
      (x * x * 7 + y * y * 13 + x * y) % 11,
      (disc) => Math.hypot(x + 0.5 - disc.x, y + 0.5 - disc.y),
    ];
    const disc = discs.find((it) => away(it) < RADIUS);
    if (!disc) return [215 + noise, 215 + noise, 200];
    return !disc.isWanted && away(disc) < 5 ? [120, 30 + noise, 30] : [200, 60 + noise, 50];
  }
  return png(paint(340, 240, colour));
}

const mistakes = (photo, found) =>
  discsOf(photo).filter((disc) => disc.isWanted !== found.some(({ box }) => overlap(box, boxOf(disc)) > 0.5))
    .length;

test("a corrected photo improves the next ones by itself, and the saved detector finds the same in the command", async (t) => {
  const photos = join(
    folder(Object.fromEntries([0, 1, 2, 3].map((photo) => [`discs/${photo}.png`, sheet(photo)]))),
    "discs",
  );
  const { page } = await visit(t);
  await drop(page, [photos]);
  await dragBox(page, boxOf(discsOf(0)[1]));
  await page.getByRole("radio", { name: "Classic" }).check();
  await button(page, /^Find in/)
    .first()
    .click();
  await searched(page);
  const before = await boxesByPhoto(page);
  assert.ok(mistakes(3, before["3.png"]) > 0, "one example cannot tell that the dot matters");

  await button(page, /^discs\/1\.png/).click();
  for (const disc of discsOf(1)) {
    const isFound = before["1.png"].some(({ box }) => overlap(box, boxOf(disc)) > 0.5);
    if (disc.isWanted && !isFound) await dragBox(page, boxOf(disc));
    if (!disc.isWanted && isFound)
      await clickAt(page, [disc.x, disc.y]).then(() => button(page, "Reject").click());
  }
  await button(page, "Done").click();
  await page.getByText(/^Precision \d+%, recall \d+% on 1 finished photo/).waitFor();
  await button(page, "Search 2 more photos").waitFor();
  const ahead = await boxesByPhoto(page);
  assert.deepEqual(ahead["2.png"], before["2.png"], "the open photo stays as it is");
  assert.ok(mistakes(3, ahead["3.png"]) < mistakes(3, before["3.png"]));

  const detector = join(folder({ "discs.detector": await exported(page, "Detector") }), "discs.detector");
  const [native] = command("locate", "--detector", detector, join(photos, "3.png")).images;

  const { page: fresh } = await visit(t);
  await drop(fresh, [join(photos, "3.png"), detector]);
  await fresh.getByText("With discs.detector").waitFor();
  await button(fresh, /^Find in/)
    .first()
    .click();
  await searched(fresh);
  const found = (await boxesByPhoto(fresh))["3.png"];
  assert.ok(mistakes(3, found) < mistakes(3, before["3.png"]));
  assert.equal(found.length, native.detections.length);
  for (const [index, { box }] of found.entries())
    assert.ok(overlap(box, native.detections[index].box) > 0.99);
  assert.match(
    String(await exported(fresh, "Counts")),
    new RegExp(`^3\\.png,${native.counts.object}\\b`, "m"),
  );
});
