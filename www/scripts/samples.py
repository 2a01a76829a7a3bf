"""Writes public/samples/ from the photos that ship with scikit-image. Needs scikit-image and Pillow."""

from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps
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
TINTS = {"grass": ("#12290c", "#b9dc7a"), "brick": ("#4a3d36", "#efe2d0"), "gravel": ("#24282c", "#e4e2dc")}
SCENES = [
    ("grass", [(150, 80, 210, 0)]),
    ("rocket", [(30, 170, -160, 0)]),
    ("brick", [(30, 40, 170, 6), (260, 150, -190, 0)]),
    ("cat", []),
    ("gravel", [(200, 60, -240, -8)]),
    ("astronaut", [(310, 200, 145, 0)]),
    ("coins", [(40, 120, 200, 0)]),
    ("grass", [(25, 30, 130, 0), (300, 40, -150, 5), (150, 185, 165, -5)]),
    ("rocket", []),
    ("cat", [(20, 190, 160, 0)]),
    ("gravel", [(50, 150, 170, 0), (290, 40, 125, 10)]),
]


def save(image: Image.Image, name: str, quality: int = 80) -> None:
    image.save(OUT / f"{name}.jpg", quality=quality, optimize=True)


for name, load in PHOTOS.items():
    save(Image.fromarray(load()), name)


def cut_cup() -> Image.Image:
    """The cup and its saucer, on transparency."""
    photo = Image.fromarray(data.coffee())
    mask = Image.new("L", photo.size)
    for ellipse in [(77, 68, 479, 389), (171, 17, 410, 207)]:
        ImageDraw.Draw(mask).ellipse(ellipse, fill=255)
    photo.putalpha(mask.filter(ImageFilter.GaussianBlur(1.5)))
    return photo.crop(mask.getbbox())


def scene(backdrop: str, cups: list[tuple[int, int, int, int]]) -> Image.Image:
    """Each cup is its left, top, width and tilt; a negative width mirrors it."""
    image = Image.fromarray(PHOTOS[backdrop]())
    if backdrop in TINTS:
        image = ImageOps.colorize(ImageOps.autocontrast(image), *TINTS[backdrop])
    image = ImageOps.fit(image.convert("RGB"), (480, 360), centering=(0.5, 0.2))
    for left, top, width, tilt in cups:
        cup = ImageOps.mirror(cut_cup()) if width < 0 else cut_cup()
        cup = ImageOps.contain(cup.rotate(tilt, Image.BICUBIC, expand=True), (abs(width), abs(width)))
        shadow = ImageOps.expand(cup.getchannel("A"), 20).filter(ImageFilter.GaussianBlur(6))
        image.paste("black", (left - 16, top - 13), shadow.point(lambda alpha: alpha * 0.6))
        image.paste(cup, (left, top), cup)
    return image


for number, (backdrop, cups) in enumerate(SCENES, start=1):
    save(scene(backdrop, cups), f"scene-{number}", quality=62)


def retouched() -> Image.Image:
    """The astronaut with a blue suit, and the model rocket out of focus."""
    photo = Image.fromarray(data.astronaut())
    hue, saturation, value = photo.convert("HSV").split()
    suit = saturation.point(lambda level: min(255, max(0, level - 85) * 6))
    suit.paste(0, (0, 0, 512, 215))
    ImageDraw.Draw(suit).polygon([(0, 200), (100, 200), (50, 258), (20, 330), (8, 512), (0, 512)], fill=0)
    suit = ImageChops.multiply(suit, hue.point(lambda level: 255 * (level < 24 or level > 245)))
    blue = Image.merge("HSV", (Image.new("L", photo.size, 150), saturation, value)).convert("RGB")
    photo.paste(blue, mask=suit.filter(ImageFilter.GaussianBlur(1)))
    rocket = Image.new("L", photo.size)
    ImageDraw.Draw(rocket).rectangle((350, 0, 480, 260), fill=255)
    photo.paste(photo.filter(ImageFilter.GaussianBlur(5)), mask=rocket.filter(ImageFilter.GaussianBlur(8)))
    return photo


save(retouched(), "retouched")
