"""Generated crowds: shapes and cut-outs of random kinds, turned, touching and overlapping, among look-alikes."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps

Box = list[float]
SPRITE = 96
Kind = Callable[[], Image.Image]


def texture(rng: random.Random, photo: Image.Image, side: int) -> Image.Image:
    crop = min(photo.size) * rng.uniform(0.15, 1)
    x, y = rng.uniform(0, photo.width - crop), rng.uniform(0, photo.height - crop)
    return photo.resize((side, side), Image.BILINEAR, box=(x, y, x + crop, y + crop))


def colour(rng: random.Random) -> np.ndarray:
    grey, strength = rng.uniform(10, 245), rng.choice([0, 0.2, 0.5, 1])
    return np.array([grey + strength * (rng.uniform(0, 255) - grey) for _ in range(3)])


def drawn_kind(rng: random.Random, photos: list[Image.Image]) -> Kind:
    """Blobs, rings, rods, polygons and things with heads, in a colour and a texture."""
    form = rng.choice(["blob", "blob", "blob", "disc", "disc", "box", "box", "ring", "bolt", "star"])
    long = 1 if form in ("disc", "ring") else rng.choice([1, 1.2, 1.5, 2, 2.5]) * (1.6 if form == "bolt" else 1)
    base, other, photo = colour(rng), colour(rng), rng.choice(photos)
    print_, grain, variety = texture(rng, photo, SPRITE), rng.choice([0, 0.15, 0.4, 0.9]), rng.choice([3, 10, 25, 70])
    rim, dome, core = rng.choice([0, 0, -0.5, 0.4]), rng.uniform(-0.3, 0.7), rng.choice([0, 0, 0, 0.4, 0.7])
    wobble, points, hole, same_print = rng.uniform(0, 0.12), rng.randint(3, 7), rng.uniform(0.3, 0.65), rng.random() < 0.5
    y, x = np.mgrid[-1.15 : 1.15 : SPRITE * 1j, -1.15 : 1.15 : SPRITE * 1j]
    angle = np.arctan2(y, x)

    def sprite() -> Image.Image:
        radius = np.hypot(x, y)
        if form == "blob":
            radius = radius / (0.9 + sum(wobble / k * 2 * np.sin(k * angle + rng.uniform(0, 7)) for k in (2, 3, 5)))
        elif form == "box":
            radius = (x**8 + y**8) ** (1 / 8)
        elif form == "star":
            radius = radius / (0.8 + (0.08 + 1.5 * wobble) * np.sin(points * angle))
        elif form == "bolt":
            radius = np.maximum(abs(x), abs(y) * np.where(x > 0.55, 1, 2))
        own = base + [rng.gauss(0, variety / 2) for _ in range(3)] + rng.gauss(0, variety / 2)
        pattern = np.asarray(print_ if same_print else texture(rng, photo, SPRITE), float)
        pixels = np.where((radius < core)[..., None], other, own) + grain * (pattern - pattern.mean((0, 1)))
        pixels *= ((1 + dome * (0.5 - radius**2)) * np.where(radius > 0.86, 1 + rim, 1))[..., None]
        alpha = 255 * ((radius < 1) & (radius >= hole * (form == "ring")))
        image = Image.fromarray(np.dstack([pixels, alpha]).clip(0, 255).astype(np.uint8))
        return image.resize((SPRITE, max(8, round(SPRITE / long * math.exp(rng.gauss(0, 1.5 * wobble))))))

    return sprite


def cut_kind(rng: random.Random, cut_outs: list[Image.Image]) -> Kind:
    """Photographed things: a few of one class."""
    chosen = rng.sample(cut_outs, min(len(cut_outs), rng.choice([1, 2, 6])))
    return lambda: ImageEnhance.Brightness(rng.choice(chosen)).enhance(rng.uniform(0.75, 1.25))


@dataclass
class World:
    """What the scenes of one folder have in common."""

    wanted: Kind
    others: list[Kind]
    ground: Callable[[int], Image.Image]
    size: float
    spread: float
    turn: float
    overlap: float
    cover: float
    in_rows: bool
    shadow: float
    blur: float
    noise: float
    is_grey: bool
    looseness: float
    # How much the light and the colours change from scene to scene.
    drift: float


def world(rng: random.Random, photos: list[Image.Image], classes: list[list[Image.Image]]) -> World:
    def kind() -> Kind:
        return cut_kind(rng, rng.choice(classes)) if classes and rng.random() < 0.25 else drawn_kind(rng, photos)

    base, plainness, few = colour(rng), rng.choice([0, 0, 0.3, 0.7, 0.9, 0.97]), rng.sample(photos, rng.choice([1, 3]))

    def ground(side: int) -> Image.Image:
        plain = Image.new("RGB", (side, side), tuple(int(value + rng.gauss(0, 10)) for value in base))
        return Image.blend(texture(rng, rng.choice(few), side), plain, plainness)

    return World(
        kind(), [kind() for _ in range(rng.choice([0, 0, 1, 2]))], ground, size=rng.uniform(27, 45),
        spread=rng.choice([0.03, 0.1, 0.2, 0.35, 0.5]), turn=rng.choice([5, 20, 180, 180]),
        overlap=rng.choice([0, 0.02, 0.05, 0.15, 0.35]), cover=rng.choice([0.08, 0.2, 0.4, 0.7, 1]),
        in_rows=rng.random() < 0.15, shadow=rng.choice([0, 0, 0.3, 0.6]), blur=rng.choice([0, 0.4, 0.8, 1.5]),
        noise=rng.choice([0, 2, 5, 10]), is_grey=rng.random() < 0.12, looseness=rng.choice([1, 1, 1.05, 1.15]),
        drift=rng.choice([0, 0.4, 1, 1]),
    )  # fmt: skip


def scene(rng: random.Random, world: World, side: int) -> tuple[Image.Image, list[Box]]:
    image, owners, areas, wanted = world.ground(side), np.zeros((3 * side, 3 * side), np.int16), [0], []
    zoom, lean = math.exp(rng.gauss(-0.15 * world.drift, world.spread * 0.6 + 0.25 * world.drift)), rng.uniform(-world.turn, world.turn)
    count = min(110, 3 + int(world.cover * rng.uniform(0.5, 1.3) * (side / world.size / zoom) ** 2))
    x = y = tallest = 0
    for _ in range(count):
        is_wanted = not world.others or rng.random() < 0.65
        sprite = (world.wanted if is_wanted else rng.choice(world.others))()
        scale = world.size * zoom * math.exp(rng.gauss(0, world.spread)) / math.sqrt(sprite.width * sprite.height)
        sprite = sprite.resize([min(side // 2, max(4, round(scale * length))) for length in sprite.size], Image.BILINEAR)
        sprite = ImageOps.mirror(sprite) if rng.random() < 0.4 else sprite
        turn = lean * (abs(lean) > 90) + rng.gauss(0, 3) if world.in_rows else rng.uniform(-world.turn, world.turn)
        sprite = sprite.rotate(turn, Image.BILINEAR, expand=True)
        sprite = sprite.crop(sprite.getbbox())
        mask = np.asarray(sprite)[..., 3] > 127
        for _ in range(25):
            if not world.in_rows:
                x, y = (rng.randint(-length // 3, side - 2 * length // 3) for length in sprite.size)
            elif x > side - 10:
                x, y, tallest = rng.randint(-9, 9), y + tallest + rng.choice([0, 1, 3, 20]), 0
            place = owners[side + min(y, side) :, side + x :][: sprite.height, : sprite.width]
            if world.in_rows or (place[mask] > 0).sum() <= world.overlap * mask.sum():
                break
        else:
            continue
        if y >= side:
            break
        place[mask] = len(areas)
        wanted += [len(areas)] * is_wanted
        areas.append(mask.sum())
        shade = ImageChops.multiply(sprite.getchannel("A"), Image.new("L", sprite.size, int(255 * world.shadow)))
        image.paste((0, 0, 0), (x + 3, y + 2), shade.filter(ImageFilter.BoxBlur(1)))
        image.paste(sprite, (x, y), sprite)
        x, tallest = x + sprite.width + rng.choice([0, 0, 1, 3]), max(tallest, sprite.height)
    boxes = []
    for owner in wanted:
        rows, columns = np.nonzero(owners[side:-side, side:-side] == owner)
        if len(rows) > 0.2 * areas[owner] and min(np.ptp(rows), np.ptp(columns)) >= 4:
            grow = (world.looseness - 1) / 2 * np.array([-np.ptp(columns), -np.ptp(rows), np.ptp(columns), np.ptp(rows)])
            boxes.append(([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1] + grow).clip(0, side).tolist())
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(world.blur * rng.uniform(0.5, 1.3))), float)
    pixels += np.random.default_rng(rng.getrandbits(32)).normal(0, world.noise, (side, side, 1))
    contrast = rng.uniform(0.8, 1.15) * math.exp(-abs(rng.gauss(0, 0.9)) * world.drift)
    pivot = rng.choice([0, pixels.mean(), pixels.mean(), 200])
    pixels = pivot + contrast * (pixels - pivot) + [rng.gauss(0, 16 * world.drift) for _ in range(3)]
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return image.convert("L") if world.is_grey else image, boxes


def oval_cut(path: Path, box: Box) -> Image.Image:
    """The middle of a boxed object, for classes that have no masks."""
    sprite = Image.open(path).convert("RGBA").crop([round(edge) for edge in box])
    sprite.thumbnail((SPRITE, SPRITE))
    mask = Image.new("L", sprite.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *sprite.size), min(sprite.size) * 0.4, fill=255)
    sprite.putalpha(mask)
    return sprite
