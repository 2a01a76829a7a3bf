// Outlines in the page: by click, by box and by hand, and their measurements.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folder, overlap, paint, png } from "../node/support.js";
import { exported } from "./labelling.js";
import { assertAccessible, button, clickAt, dragBox, drop, editorIn, saved, visit } from "./support.js";

const DISCS = [
  { x: 80, y: 100, radius: 40, colour: [200, 30, 30] },
  { x: 220, y: 100, radius: 30, colour: [30, 60, 200] },
];
const boxOf = ({ x, y, radius }) => [x - radius, y - radius, x + radius, y + radius];
const areaOf = ({ radius }) => Math.PI * radius ** 2;

function discs(more = {}) {
  const colour = (x, y) => DISCS.find((it) => Math.hypot(x + 0.5 - it.x, y + 0.5 - it.y) < it.radius)?.colour;
  const photo = png(paint(300, 200, (x, y) => colour(x, y) ?? [225, 225, 215]));
  const files = Object.entries({ "a.png": photo, ...more }).map(([name, bytes]) => [`discs/${name}`, bytes]);
  return join(folder(Object.fromEntries(files)), "discs");
}

const objects = async (page) => JSON.parse(await exported(page, "COCO")).annotations;
const polygonOf = async (page) => (await objects(page))[0].segmentation[0].map(Math.round);
const near = (value, expected, share) =>
  assert.ok(Math.abs(value / expected - 1) < share, `${value} is not ${expected}`);

test("a click outlines an object after a preview, more clicks change it, and it is saved and undone", async (t) => {
  const { page, site } = await visit(t);
  await drop(page, [discs()]);
  await page.getByRole("application").waitFor();
  assert.deepEqual(
    site.requests.filter((request) => request.includes("/model/sam")),
    [],
  );
  await button(page, "Click to outline (O)").click();
  await page.getByText("Click an object").waitFor();
  const { mouse, onScreen } = await editorIn(page);
  await mouse.move(...onScreen([80, 100]));
  await page.locator(".preview").waitFor();
  await mouse.dblclick(...onScreen([80, 100]));
  await page.getByText("1 box", { exact: true }).waitFor();
  await assertAccessible(page);
  const [first] = await objects(page);
  near(first.area, areaOf(DISCS[0]), 0.06);

  await page.getByRole("radio", { name: "Add part" }).check();
  await clickAt(page, [220, 100]);
  await page.waitForFunction(() => document.querySelector(".editing .line").getBBox().width > 150);
  near((await objects(page))[0].area, areaOf(DISCS[0]) + areaOf(DISCS[1]), 0.1);
  await button(page, "Undo").click();
  await saved(page);
  await page.reload();
  assert.deepEqual(await objects(page), [first]);
});

test("imported boxes become outlines in one step, and are measured in real units", async (t) => {
  const { page } = await visit(t);
  const rows = DISCS.map(({ x, y, radius }) => `0 ${x / 300} ${y / 200} ${radius / 150} ${radius / 100}\n`);
  await drop(page, [discs({ "a.txt": rows.join(""), "classes.txt": "disc" })]);
  await button(page, "Outline 2 accepted boxes").click();
  await button(page, /^Outline \d/).waitFor({ state: "detached" });
  for (const [
    index,
    {
      bbox: [x, y, width, height],
    },
  ] of (await objects(page)).entries())
    assert.ok(overlap([x, y, x + width, y + height], boxOf(DISCS[index])) > 0.999, "the boxes stay");

  await button(page, /^discs\/a\.png/).click();
  await button(page, "Set the scale (L)").click();
  await dragBox(page, [50, 180, 250, 180]);
  await page.getByLabel("Length", { exact: true }).fill("20");
  await button(page, "Set").click();
  const [header, ...cells] = String(await exported(page, "Measurements"))
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  assert.equal(cells.length, 2);
  for (const [index, row] of cells.entries()) {
    near(Number(row[header.indexOf("area")]), areaOf(DISCS[index]) / 100, 0.06);
    assert.equal(row[header.indexOf("unit")], "mm");
  }
  await button(page, "Undo").click();
  await button(page, "Outline 2 accepted boxes").waitFor();
});

test("a polygon is drawn and edited by mouse, keyboard and touch, with no model", async (t) => {
  const { page, context, site } = await visit(t, "", { hasTouch: true });
  await drop(page, [discs()]);
  const editor = page.getByRole("application");
  await editor.press("g");
  for (const corner of [
    [20, 20],
    [120, 20],
    [120, 120],
    [20, 20],
  ])
    await clickAt(page, corner);
  await dragBox(page, [120, 120, 140, 150]);
  await dragBox(page, [70, 20, 70, 5]);
  assert.deepEqual(await polygonOf(page), [20, 20, 70, 5, 120, 20, 140, 150]);

  for (const key of ["]", "Alt+ArrowDown", "[", "Delete"]) await editor.press(key);
  assert.deepEqual(await polygonOf(page), [20, 20, 120, 21, 140, 150]);

  const { onScreen } = await editorIn(page);
  const session = await context.newCDPSession(page);
  const touch = (type, ...points) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(onScreen).map(([x, y]) => ({ x, y })),
    });
  await touch("touchStart", [20, 20]);
  await touch("touchMove", [30, 100]);
  await touch("touchEnd");
  assert.deepEqual(await polygonOf(page), [30, 100, 120, 21, 140, 150]);

  await editor.press("Escape");
  await editor.press("Escape");
  for (const key of [
    "ArrowRight",
    "Space",
    ...Array(9).fill("ArrowRight"),
    "Space",
    ...Array(9).fill("ArrowDown"),
    "Space",
    "Enter",
  ])
    await editor.press(key);
  assert.deepEqual(
    (await objects(page)).map(({ segmentation }) => segmentation[0].length),
    [6, 6],
  );
  assert.deepEqual(
    site.requests.filter((request) => request.includes("/model/sam")),
    [],
  );
});

test("an imported outline with a hole is shown, and keeps its hole when a vertex is moved", async (t) => {
  const { page } = await visit(t);
  const mask = png(
    paint(300, 200, (x, y) =>
      Array(3).fill(
        255 * (x >= 50 && x < 150 && y >= 50 && y < 150 && !(x >= 90 && x < 110 && y >= 90 && y < 110)),
      ),
    ),
  );
  const counts = [];
  for (let x = 50, last = 0; x < 150; x++)
    for (const y of x >= 90 && x < 110 ? [50, 90, 110, 150] : [50, 150]) {
      counts.push(200 * x + y - last);
      last = 200 * x + y;
    }
  counts.push(300 * 200 - (200 * 149 + 150));
  const coco = {
    images: [{ id: 1, file_name: "a.png", width: 300, height: 200 }],
    categories: [{ id: 1, name: "washer" }],
    annotations: [
      {
        id: 1,
        image_id: 1,
        category_id: 1,
        bbox: [50, 50, 100, 100],
        segmentation: { size: [200, 300], counts },
      },
    ],
  };
  await drop(page, [discs({ "a.png": mask, "labels.json": JSON.stringify(coco) })]);
  await button(page, /^discs\/a\.png/).click();
  await page.getByRole("application").press("g");
  await clickAt(page, [70, 120]);
  await dragBox(page, [150, 150, 170, 150]);
  near((await objects(page))[0].area, 100 * 100 - 20 * 20 + (20 * 100) / 2, 0.01);
});
