"""Arrays and PIL images that users' code hands over."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from framegate.errors import FramegateError
from framegate.model.notation import check_size
from framegate.pixels.frame import Pixels

_EXACT_MODES = {"1", "L", "LA", "P", "PA", "RGB", "RGBA", "RGBX"}
_SLACK = 0.5 / 255  # floats may overshoot their scale by what rounds away
_SAMPLES_IN_CACHE = 2**15  # floats are converted in parts that stay in the processor's cache
_SAY_THE_SCALE = "To avoid doubt, return uint8."


class ArrayReader:
    """Copies the frames of one clip, and holds all its floats to one scale: 0…1 or 0…255."""

    def __init__(self) -> None:
        self._scale: Literal[1, 255] | None = None
        self._met_integers = False

    def read(self, drawn: object) -> Pixels:
        array = _array_of(drawn)
        if array.dtype.kind == "f":
            return with_colour_channels(self._from_floats(array))
        self._met_integers = True
        return with_colour_channels(_from_integers(array))

    def _from_floats(self, array: NDArray[Any]) -> NDArray[np.uint8]:
        low, high = float(array.min()), float(array.max())
        if not np.isfinite(low + high):
            raise FramegateError("the frame holds NaN or infinity, which is no colour.")
        scale = self._scale_for(high)
        if low < -_SLACK * scale or high > scale * (1 + _SLACK):
            raise FramegateError(
                f"the frame's floats span {low:g}…{high:g}, but the clip's scale is 0…{scale}. "
                f"Clip them to one scale. {_SAY_THE_SCALE}"
            )
        codes = np.empty(array.shape, np.uint8)
        height = max(_SAMPLES_IN_CACHE // array[0].size, 1)
        for top in range(0, len(array), height):
            scaled = np.multiply(array[top : top + height], 255 / scale, dtype=np.float64)
            codes[top : top + height] = np.rint(scaled, out=scaled).clip(0, 255, out=scaled)
        return codes

    def _scale_for(self, brightest: float) -> int:
        """Let the first frame that is not black decide, so that a later dark one cannot flip it."""
        if self._scale is None and brightest > _SLACK:
            if brightest >= 2:
                self._scale = 255
            elif brightest <= 1 + _SLACK and not self._met_integers:
                self._scale = 1
            else:
                raise FramegateError(
                    f"the frame's floats reach {brightest:g}, which is bright on the scale 0…1 "
                    f"and nearly black on 0…255. {_SAY_THE_SCALE}"
                )
        return self._scale or 1


def with_colour_channels(samples: NDArray[Any]) -> Pixels:
    """Spread grey over R, G and B, and keep any alpha."""
    samples = np.atleast_3d(samples)
    if samples.shape[2] < 3:
        samples = samples[:, :, [0, 0, 0, 1][: samples.shape[2] + 2]]
    return np.ascontiguousarray(samples)


def samples_of_image(image: Any, name: str) -> NDArray[Any]:
    """Return a PIL image's samples, with its palette and transparency applied."""
    if image.mode.startswith("I;16"):
        return np.asarray(image, np.uint16)
    if image.mode not in _EXACT_MODES:
        raise FramegateError(
            f"{name} has {image.mode} pixels, which have no exact RGB. Convert it to RGB first."
        )
    return np.array(image.convert("RGBA" if image.has_transparency_data else "RGB"))


def _array_of(drawn: object) -> NDArray[Any]:
    if hasattr(drawn, "getbands"):
        drawn = samples_of_image(drawn, "the image")
    not_a_picture = FramegateError(
        f"the frame is of type {type(drawn).__name__}. Give an array of numbers or a PIL image."
    )
    try:
        array = np.asarray(drawn)
    except (TypeError, ValueError) as error:
        raise not_a_picture from error
    if array.dtype.kind not in "buif":
        raise not_a_picture
    if array.ndim != 2 and not (array.ndim == 3 and 1 <= array.shape[2] <= 4):
        raise FramegateError(
            f"the frame has the shape {array.shape}. "
            "Give height × width, or height × width × 1 to 4 channels."
        )
    check_size(array.shape[1], array.shape[0], "the frame")
    return array


def _from_integers(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind == "b":
        return np.where(array, np.uint8(255), np.uint8(0))
    if array.dtype.kind == "u" and array.itemsize <= 2:
        return np.array(array, array.dtype.newbyteorder("="), order="C")
    low, high = int(array.min()), int(array.max())
    if low < 0 or high > 255:
        raise FramegateError(
            f"the frame's integers span {low}…{high}. Keep to 0…255, or use uint16 for 16 bits."
        )
    return array.astype(np.uint8)
