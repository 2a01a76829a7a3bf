"""Other tools' own readers get back what `likeness convert` was given, and it reads what their writers write."""

import contextlib
import csv
import io
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import datumaro
import numpy as np
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from loaders import labelme_file, ultralytics_labels, ultralytics_mask

COMMAND = Path(__file__).parents[2] / "target/release/likeness"
WIDTH, HEIGHT = 160, 120
LABELS = ['R&D <a>, "é"', "0", "no"]
FILES = ["images/train/a.png", "images/train/b.png", "images/train/empty.png", "images/val/c.png"]


class Object(NamedTuple):
    file: str
    label: str
    mask: np.ndarray

    @property
    def box(self) -> list[float]:
        rows, columns = np.nonzero(self.mask)
        return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def objects() -> list[Object]:
    """In each image but the empty one, a ring, a blob in two pieces and a slanting bar, each in a column of its own."""
    random, (y, x), made = np.random.default_rng(1), np.mgrid[:HEIGHT, :WIDTH], []
    for file in (file for file in FILES if "empty" not in file):
        row, slope = random.uniform(30, 80), random.uniform(0.3, 0.9)
        ring = abs(np.hypot(x - 25, y - row) - 15) < 6
        pieces = (np.hypot(x - 70, y - row) < 12) | (np.hypot(x - 90, y - row - 25) < 7)
        bar = (abs(y - row - slope * (x - 130)) < 6) & (abs(x - 130 + slope * (y - row)) < 22)
        made += [Object(file, label, mask) for label, mask in zip(LABELS, [ring, pieces, bar])]
    return made


OBJECTS = objects()


def mask_of(path: str, label: str) -> np.ndarray:
    [mask] = [it.mask for it in OBJECTS if path.endswith(it.file) and it.label == label]
    return mask


def convert(folder: Path, format: str, out: Path, *flags: str) -> Path:
    report = json.loads(subprocess.check_output([COMMAND, "convert", folder, "--export", format, "--out", out, "--json", *flags]))
    assert report["skipped"] == [], report
    return out


def filled(polygons: list[Any]) -> np.ndarray:
    return rle.decode(rle.merge(rle.frPyObjects([np.ravel(polygon).tolist() for polygon in polygons], HEIGHT, WIDTH)))


class Readers(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(contextlib.redirect_stdout(io.StringIO()))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source = self.folder / "source"
        for file in FILES:
            (self.source / file).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (WIDTH, HEIGHT)).save(self.source / file)
        annotations = []
        for number, it in enumerate(OBJECTS):
            runs = rle.encode(np.asfortranarray(it.mask, np.uint8))
            ids = {"id": 50 + number, "image_id": 7 + FILES.index(it.file), "category_id": 3 + 2 * LABELS.index(it.label)}
            shape = {"bbox": rle.toBbox(runs).tolist(), "area": int(it.mask.sum()), "iscrowd": 0}
            annotations.append({**ids, **shape, "segmentation": {**runs, "counts": runs["counts"].decode()}})
        images = [{"id": 7 + at, "file_name": file, "width": WIDTH, "height": HEIGHT} for at, file in enumerate(FILES)]
        categories = [{"id": 3 + 2 * at, "name": label} for at, label in enumerate(LABELS)]
        (self.source / "labels.json").write_text(json.dumps({"images": images, "categories": categories, "annotations": annotations}))

    def export(self, format: str, *flags: str) -> Path:
        return convert(self.source, format, self.folder / format, *flags)

    def assert_objects(self, found: list[tuple[str, str, Any]], of: str, tolerance: float = 0) -> None:
        """Each is a path, a label, and a box or a mask, in any order."""
        key = lambda it: (Path(it[0]).stem, it[1])
        found, expected = sorted(found, key=key), sorted(OBJECTS, key=key)
        self.assertEqual([key(it) for it in found], [key(it) for it in expected])
        for (*_, value), it in zip(found, expected):
            np.testing.assert_allclose(np.asarray(value, float), getattr(it, of), atol=tolerance)

    def test_pycocotools_gets_the_same_masks_and_scores_them_perfectly(self) -> None:
        # By way of another format, so that nothing is merely copied.
        between = self.export("labelme", "--with-images")
        for format in ["coco", "coco-rle"]:
            coco = COCO(convert(between, format, self.folder / f"{format}.json"))
            named = [(coco.imgs[it["image_id"]]["file_name"], coco.cats[it["category_id"]]["name"], it) for it in coco.anns.values()]
            self.assert_objects([(file, label, coco.annToMask(it)) for file, label, it in named], "mask")
            self.assertEqual([it["area"] for *_, it in named], [it.mask.sum() for it in OBJECTS])
            for kind in ["bbox", "segm"]:
                scoring = COCOeval(coco, coco.loadRes([dict(it) for it in coco.anns.values()]), kind)
                scoring.evaluate(), scoring.accumulate(), scoring.summarize()
                self.assertAlmostEqual(scoring.stats[0], 1)

    def trained_on(self, root: Path, task: str) -> list[tuple[str, str, np.ndarray, np.ndarray | None]]:
        """Each object's file, label, box and polygon, after checking that every image is on its side."""
        found = []
        for side in ["train", "val"]:
            names, images = ultralytics_labels(root / "data.yaml", side, task)
            self.assertEqual([Path(it["im_file"]).name for it in images], [Path(it).name for it in FILES if side in it])
            for image in images:
                for at, (x, y, width, height) in enumerate(image["bboxes"] * [WIDTH, HEIGHT, WIDTH, HEIGHT]):
                    box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
                    polygon = image["segments"][at] * [WIDTH, HEIGHT] if image["segments"] else None
                    found.append((image["im_file"], names[int(image["cls"][at, 0])], box, polygon))
        return found

    def test_ultralytics_finds_the_boxes_in_every_layout(self) -> None:
        flat = self.folder / "flat"
        layouts = [
            convert(self.source, "yolo", self.folder / "copied", "--with-images"),
            convert(self.source, "yolo", self.folder / "split", "--split", "0.5"),
            convert(self.source, "yolo", self.source),
        ]
        # Images in one folder that is not called `images`, whose sides only the names of the label files give.
        (flat / "photos").mkdir(parents=True)
        whole = json.loads((self.source / "labels.json").read_text())
        for side in ["train", "val"]:
            images = [{**it, "file_name": Path(it["file_name"]).name} for it in whole["images"] if side in it["file_name"]]
            annotations = [it for it in whole["annotations"] if it["image_id"] in {image["id"] for image in images}]
            (flat / f"{side}.json").write_text(json.dumps({**whole, "images": images, "annotations": annotations}))
            for image in images:
                Image.new("RGB", (WIDTH, HEIGHT)).save(flat / "photos" / image["file_name"])
        layouts += [convert(flat, "yolo", self.folder / "listed", "--with-images"), convert(flat, "yolo", flat)]
        for root in layouts:
            with self.subTest(root.name):
                self.assert_objects([it[:3] for it in self.trained_on(root, "detect")], "box", 0.001)

    def test_ultralytics_gets_the_same_outlines(self) -> None:
        found = self.trained_on(self.export("yolo-seg", "--with-images"), "segment")
        self.assert_objects([(file, label, filled([polygon.round(2)])) for file, label, _, polygon in found], "mask")
        for file, label, _, polygon in found:
            painted, mask = ultralytics_mask((HEIGHT, WIDTH), [polygon.ravel()]), mask_of(file, label)
            # It also paints the seam between two pieces.
            self.assertTrue(painted[mask].all())
            self.assertLessEqual(painted[~mask].sum(), 15 if label == LABELS[1] else 0)

    def test_ultralytics_gets_the_oriented_boxes_that_opencv_would_fit(self) -> None:
        found = self.trained_on(self.export("yolo-obb", "--with-images"), "obb")
        self.assertEqual(len(found), len(OBJECTS))
        for file, label, _, corners in found:
            mask = mask_of(file, label)
            pixels = np.argwhere(mask)[:, ::-1]
            _, size, _ = cv2.minAreaRect(np.vstack([pixels + corner for corner in np.ndindex(2, 2)]).astype(np.float32))
            self.assertAlmostEqual(cv2.contourArea(corners.astype(np.float32)) / np.prod(size), 1, delta=0.001)
            self.assertTrue(filled([corners])[mask].all())

    def test_labelme_opens_each_image_and_gets_the_same_masks(self) -> None:
        root, found = self.export("labelme", "--with-images"), []
        for file in FILES:
            shapes = labelme_file(str((root / file).with_suffix(".json"))).shapes
            for label, group in {(shape["label"], shape["group_id"]) for shape in shapes}:
                found.append((file, label, filled([it["points"] for it in shapes if (it["label"], it["group_id"]) == (label, group)])))
        self.assert_objects(found, "mask")

    def read_by_datumaro(self, path: Path, format: str) -> list[tuple[str, str, Any]]:
        dataset = datumaro.Dataset.import_from(str(path), format)
        self.assertEqual({Path(item.id).name: item.subset for item in dataset}, {Path(it).stem: it.split("/")[1] for it in FILES})
        names = dataset.categories()[datumaro.AnnotationType.label]
        return [(item.id, names[it.label].name, it) for item in dataset for it in item.annotations]

    def assert_polygons(self, found: list[tuple[str, str, Any]]) -> None:
        pieces: dict[tuple[str, str], list[Any]] = {}
        for file, label, it in found:
            if isinstance(it, datumaro.Polygon):
                pieces.setdefault((file, label), []).append(it.points)
        self.assert_objects([(*key, filled(polygons)) for key, polygons in pieces.items()], "mask")

    def test_datumaro_reads_voc(self) -> None:
        root = self.export("voc")
        (root / "labelmap.txt").write_text("".join(f"{label}:::\n" for label in LABELS))
        found = self.read_by_datumaro(root, "voc_detection")
        # It takes VOC's numbers as they stand.
        self.assert_objects([(file, label, np.subtract(it.points, [1, 1, 0, 0])) for file, label, it in found], "box")

    def test_datumaro_reads_cvat(self) -> None:
        self.assert_polygons(self.read_by_datumaro(convert(self.source, "cvat", self.source / "annotations.xml"), "cvat"))

    def test_datumaro_reads_a_coco_file_for_each_side(self) -> None:
        root = convert(self.export("labelme", "--with-images"), "coco-folder", self.folder / "coco", "--with-images")
        self.assertTrue(all(item.media.has_data for item in datumaro.Dataset.import_from(str(root), "coco_instances")))
        self.assert_polygons(self.read_by_datumaro(root, "coco_instances"))

    def test_datumaro_reads_masks(self) -> None:
        for format in ["masks", "instance-masks"]:
            found = self.read_by_datumaro(self.export(format), "voc_segmentation")
            self.assert_objects([(file, label, it.image) for file, label, it in found if label != "background"], "mask")

    def test_what_datumaro_writes_is_read(self) -> None:
        labels = ["ring", "pieces", "bar"]
        for format, tolerance in [("coco", 0), ("cvat", 0), ("yolo", 0.001), ("yolo_ultralytics", 0.001), ("voc_detection", 1), ("voc_segmentation", 0)]:
            def annotation(it: Object) -> datumaro.Annotation:
                x0, y0, x1, y1 = it.box
                label = LABELS.index(it.label)
                return datumaro.Mask(it.mask, label=label) if format == "voc_segmentation" else datumaro.Bbox(x0, y0, x1 - x0, y1 - y0, label=label)

            def item(file: str) -> datumaro.DatasetItem:
                media = datumaro.Image.from_file(str(self.source / file))
                return datumaro.DatasetItem(Path(file).stem, subset=file.split("/")[1], media=media, annotations=[annotation(it) for it in OBJECTS if it.file == file])

            with self.subTest(format):
                root = self.folder / format
                datumaro.Dataset.from_iterable(list(map(item, FILES)), categories=labels).export(str(root), format, save_media=True)
                with convert(root, "csv", self.folder / f"{format}.csv").open() as table:
                    rows = [row for row in csv.DictReader(table) if row["label"]]
                edges = lambda row: [float(row[key]) for key in ["x0", "y0", "x1", "y1"]]
                self.assert_objects([(row["file"], LABELS[labels.index(row["label"])], edges(row)) for row in rows], "box", tolerance)
                split = convert(root, "yolo", self.folder / f"{format}-split", "--split", "0.5")
                # It writes no VOC file for an image of nothing.
                listed = [file for file in FILES if "voc" not in format or "empty" not in file]
                self.assertEqual(sorted(str(it.relative_to(split)) for it in split.glob("images/*/*")), listed)
