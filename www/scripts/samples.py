"""Writes public/samples/ from the photos that ship with scikit-image. Needs scikit-image and Pillow."""

from pathlib import Path

from PIL import Image
from skimage import data

OUT = Path(__file__).parent.parent / "public" / "samples"
PHOTOS = {
    "astronaut": data.astronaut,
    "brick": data.brick,
    "cat": data.chelsea,
    "coffee": data.coffee,
    "coins": data.coins,
    "grass": data.grass,
    "gravel": data.gravel,
    "rocket": data.rocket,
}


def save(image: Image.Image, name: str) -> None:
    image.save(OUT / f"{name}.jpg", quality=80, optimize=True)


for name, load in PHOTOS.items():
    save(Image.fromarray(load()), name)
