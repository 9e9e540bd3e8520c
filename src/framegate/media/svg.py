"""SVG text, drawn by resvg."""

import os
import re
import tempfile
from typing import Any

import resvg_py

from framegate.errors import FramegateError
from framegate.model.notation import check_size

RESVG_BUILD: str = resvg_py.__resvg_version__

_DPI = 96
_PIXELS_PER = {"": 1, "px": 1, "pt": _DPI / 72, "in": _DPI, "mm": _DPI / 25.4, "cm": _DPI / 2.54}
_LENGTH = re.compile(r"\s*([0-9]{1,20}(?:\.[0-9]*)?)(|px|pt|in|mm|cm)\s*")
_NESTED_SVG = r"""svg\+xml|\.svgz?["']"""
_MAY_HAVE_TEXT = re.compile(f"text|{_NESTED_SVG}")
_MAY_USE_SERIF = re.compile(f"serif(?<!sans-serif)|{_NESTED_SVG}", re.IGNORECASE)
_FILE_LINK = re.compile(r"""href\s*=\s*["'](?!#|data:)""")
_WORTH_A_PROCESS = 200_000  # pixels
_NO_FONT = "framegate: no such font"


def is_for_another_process(svg: str) -> bool:
    """Tell whether it is large, and would be drawn the same later and elsewhere.

    A scene may rewrite an image file for each frame, or choose fonts through its environment.
    """
    width, height = _stated_size(svg)
    own_fonts = "FONTCONFIG_FILE" in os.environ and _MAY_HAVE_TEXT.search(svg)
    return width * height >= _WORTH_A_PROCESS and not own_fonts and not _FILE_LINK.search(svg)


def png_of_svg(svg: str) -> bytes:
    """Draw `svg`, unless resvg would leave out or replace a font, a character or an image."""
    check_size(*_stated_size(svg), "the SVG")  # resvg would first allocate a picture of any size
    # resvg silently ends every list of fonts with `serif`. Without that one, it warns.
    if _MAY_USE_SERIF.search(svg):
        for fonts in _unmatched_fonts(_drawn(svg, serif_family=_NO_FONT, width=1, height=1)[1]):
            if "serif" not in fonts.split(", "):
                raise _missing_font(fonts)
        png, warnings = _drawn(svg)
    else:
        png, warnings = _drawn(svg, serif_family=_NO_FONT)
    for fonts in _unmatched_fonts(warnings):
        raise _missing_font(fonts)
    if character := re.search(r"No fonts with a (.+?)/(U\+\w+) character", warnings):
        raise FramegateError(
            f'no installed font has the character "{character[1]}" ({character[2]}), which the '
            "SVG's text uses. Install a font that has it."
        )
    if image := re.search(r"'(.*)' is not a path to an image", warnings):
        raise FramegateError(
            f'the SVG\'s image "{image[1][:200]}" is not a file. '
            "Give a path relative to framegate.toml, or a data: address."
        )
    return png


def _drawn(svg: str, **options: Any) -> tuple[bytes, str]:
    """Return the PNG and resvg's warnings, which it prints to the process's standard output."""
    with tempfile.TemporaryFile() as log, os.fdopen(os.dup(1), "wb") as output:
        os.dup2(log.fileno(), 1)
        try:
            png = resvg_py.svg_to_bytes(
                svg,
                dpi=_DPI,
                skip_system_fonts=not _MAY_HAVE_TEXT.search(svg),  # finding them takes long
                log_information=True,
                **options,
            )
        finally:
            os.dup2(output.fileno(), 1)
        log.seek(0)
        return bytes(png), log.read().decode(errors="replace")


def _unmatched_fonts(warnings: str) -> list[str]:
    return re.findall(r"No match for '(.*)' font-family", warnings)


def _missing_font(fonts: str) -> FramegateError:
    return FramegateError(
        f"the SVG's text asks for the font {fonts.replace(', ', ' or ')}, which is not installed. "
        "Install it, or add an installed font to `font-family`. Letter case matters, and "
        "@font-face is not read."
    )


def _stated_size(svg: str) -> tuple[int, int]:
    root = re.search(r"<svg\s[^>]*", svg)
    stated = dict(re.findall(r"""\s(\w+)\s*=\s*["']([^"']*)""", root[0] if root else ""))
    box = [*stated.get("viewBox", "").replace(",", " ").split()[2:], "", ""]
    lengths = (
        _LENGTH.fullmatch(stated.get(side, box[at])) for at, side in enumerate(("width", "height"))
    )
    width, height = (
        round(float(each[1]) * _PIXELS_PER[each[2]]) if each else 1 for each in lengths
    )
    return max(width, 1), max(height, 1)
