"""From file bytes to an upright sRGB image of at most 512 pixels a side, against Pillow.

Usage: ./build.sh bench decode IMAGE...
"""

import io
import sys
from pathlib import Path

import probe
from PIL import Image, ImageCms, ImageOps


def pillow(file: bytes, reduced: bool) -> Image.Image:
    """Turning and colour management come after shrinking, where they cost least."""
    image = Image.open(io.BytesIO(file))
    image.thumbnail((512, 512), Image.Resampling.BILINEAR, reducing_gap=1.0 if reduced else None)
    image = ImageOps.exif_transpose(image)
    if profile := image.info.get("icc_profile"):
        return ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
    return image


probe.build()
for path in map(Path, sys.argv[1:]):
    for job in ("decode", "decode-reduced"):
        file, (native, wasm) = path.read_bytes(), probe.both(job, path)
        seconds, _ = probe.timed(lambda: pillow(file, reduced=job != "decode"))
        probe.report(f"{path.name}, {job}, native", native, {"Pillow": seconds})
        probe.report(f"{path.name}, {job}, Chromium", wasm, {"native Pillow": seconds})
