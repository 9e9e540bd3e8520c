"""The largest inputs that framegate accepts."""

from framegate.errors import FramegateError

MAX_SIDE = 16_384
MAX_FRAMES = 1_000_000
MAX_PROJECT_BYTES = 4 * 2**20
MAX_ROW_BYTES = 256 * 2**20


def check_size(width: int, height: int, what: str) -> None:
    if max(width, height) > MAX_SIDE:
        raise FramegateError(
            f"{what} is {width}×{height}; the limit is {MAX_SIDE:,} pixels a side."
        )
    if min(width, height) < 1:
        raise FramegateError(f"{what} is {width}×{height}, so it has no pixels.")


def check_count(frames: int, what: str) -> None:
    if frames > MAX_FRAMES:
        raise FramegateError(f"{what} has {frames:,} frames; the limit is {MAX_FRAMES:,}.")
