"""Telling which pictures play by themselves. Chromium runs them in real time."""

import re
from pathlib import Path

lazy from PIL import Image

_MAY_BE_ANIMATED = (".gif", ".png", ".apng", ".webp", ".avif")
_SVG_ANIMATION = re.compile(rb"<(animate\w*|set)\s|@keyframes")


def is_animated(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix == ".svg":
        return bool(_SVG_ANIMATION.search(file.read_bytes()))
    if suffix not in _MAY_BE_ANIMATED:
        return False
    try:
        with Image.open(file) as image:
            return getattr(image, "is_animated", False)
    except Exception:  # whether the file can be shown is for Chromium to say
        return False
