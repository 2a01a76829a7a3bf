"""Makes the larger inputs of a whole benchmark run from a few photos.

Usage: ./build.sh bench inputs PHOTOS OUT

OUT gets large-1.jpg and large-2.jpg, 12-megapixel mosaics that are sharp at full size, turned.jpg, the first of them
with an EXIF orientation, and classes/, with 120 crops of the grey photos and 120 of the coloured ones.
"""

import random
import sys
from pathlib import Path

from PIL import Image, ImageStat

TILE, ORIENTATION = (400, 300), 0x0112
source, out = map(Path, sys.argv[1:])
photos = [Image.open(path).convert("RGB") for path in sorted(source.rglob("*.jpg"))]
chance = random.Random(0)


def crop(photo: Image.Image) -> Image.Image:
    width, height = (side * chance.uniform(0.6, 1) for side in photo.size)
    left, top = chance.uniform(0, photo.width - width), chance.uniform(0, photo.height - height)
    return photo.resize(TILE, box=(left, top, left + width, top + height))


def mosaic() -> Image.Image:
    sheet = Image.new("RGB", (10 * TILE[0], 10 * TILE[1]))
    for index in range(100):
        sheet.paste(crop(chance.choice(photos)), (index % 10 * TILE[0], index // 10 * TILE[1]))
    return sheet


out.mkdir(parents=True, exist_ok=True)
first, exif = mosaic(), Image.Exif()
exif[ORIENTATION] = 6
first.save(out / "large-1.jpg", quality=90)
first.save(out / "turned.jpg", quality=90, exif=exif)
mosaic().save(out / "large-2.jpg", quality=90)
for name in ("grey", "colour"):
    members = [photo for photo in photos if (ImageStat.Stat(photo.convert("HSV")).mean[1] < 5) == (name == "grey")]
    (out / "classes" / name).mkdir(parents=True, exist_ok=True)
    for index in range(120):
        crop(chance.choice(members)).save(out / "classes" / name / f"{index}.jpg", quality=90)
