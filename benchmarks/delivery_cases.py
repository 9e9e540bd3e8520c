"""Seeded deliveries, correct or with one planted fault, made with real encoders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from delivery_art import ARTS, frames_of, write
from delivery_videos import Encoding, findings_of, write_video
from numpy.random import Generator
from PIL import Image, ImageFilter

from framegate.media.video import open_video
from framegate.pixels.convert import to_planes

_CODECS = [
    *[("libx264", "yuv420p", "mp4")] * 5,
    ("libx264", "yuv420p", "mkv"),
    ("libx264", "yuv444p", "mov"),
    ("libx264", "yuv422p10le", "mp4"),
    ("libx265", "yuv420p", "mp4"),
    ("libx265", "yuv420p10le", "mkv"),
    *[("libvpx-vp9", "yuv420p", "webm")] * 2,
    *[("libsvtav1", "yuv420p", "mp4")] * 2,
    ("libvpx", "yuv420p", "webm"),
    ("prores", "yuv422p10le", "mov"),
    ("ffv1", "yuv444p12le", "mkv"),
]
_SIZES = [(96, 64), (160, 120), (160, 120), (192, 108), (120, 200), (256, 144), (320, 240)]
_LARGE_SIZES = [(640, 360), (1280, 720), (1920, 1080)]
_RATES = [
    *map(Fraction, (12, 15, 24, 25, 30, 50, 60)),
    Fraction(24000, 1001),
    Fraction(30000, 1001),
]


@dataclass(frozen=True)
class Case:
    name: str
    source: Sequence[np.ndarray] = field(repr=False)
    rate: Fraction
    encoding: Encoding
    kind: str | None = None  # the one fault that must be named
    frames: Sequence[int] | None = None  # what that finding must list, if that is clear-cut


@dataclass(frozen=True)
class Result:
    case: str
    planted: str | None
    named: list[str]
    placed: bool | None  # the finding lists exactly the right frames; None if those are unclear
    drowned: bool  # the encoder changed the faulty pixels by more than the fault did

    @property
    def right(self) -> bool:
        return self.named == [self.planted] * bool(self.planted)


def judge(case: Case, folder: Path) -> Result:
    path = write_video(case.encoding, folder / "case")
    faults = [finding for finding in findings_of(case.source, path, case.rate) if finding.fails]
    listed = [fault.frames for fault in faults if fault.kind == case.kind]
    placed = listed == [list(case.frames)] if listed and case.frames else None
    named = sorted({fault.kind for fault in faults})
    return Result(case.name, case.kind, named, placed, _drowned(case, path))


def _drowned(case: Case, path: Path) -> bool:
    """Compare a fault with the coding error on the luma samples that it changes."""
    pictures = case.encoding.pictures
    if len(pictures) != len(case.source) or not (case.kind or "").startswith("frame"):
        return False
    fault = noise = 0
    with open_video(path) as video:
        for right, planted, picture in zip(case.source, pictures, video.pictures(), strict=True):
            due, given = (
                to_planes(rgb, video.info.format).y.astype(int) for rgb in (right, planted)
            )
            fault += np.square(given - due).sum()
            noise += np.square(given - picture.planes.y)[given != due].sum()
    return bool(fault < noise)


def make_case(seed: int, number: int, *, small: bool = False) -> Case:
    """Return case `number` of a series. Every second is correct."""
    rng = np.random.default_rng([seed, number])
    correct = _correct_case(rng, large=not small and number % 25 == 24)
    if number % 2 == 0:
        return _pick(rng, HARMLESS)(correct, rng)
    for plant in rng.permutation(FAULTS):
        if case := plant(correct, rng):
            return replace(case, name=f"{plant.__name__} in {correct.name}")
    raise AssertionError("a wrong rate can be planted in any clip")


def _pick(rng: Generator, choices: Sequence):
    return choices[rng.integers(len(choices))]


def _correct_case(rng: Generator, *, large: bool) -> Case:
    art, rate = _pick(rng, list(ARTS)), _pick(rng, _RATES)
    codec, pix_fmt, container = _pick(rng, _CODECS)
    width, height = _pick(rng, _LARGE_SIZES if large else _SIZES)
    if "444" in pix_fmt:
        width, height = width + 1, height - 1
    count = _pick(rng, [2, 6, 8] if large else [2, 5, 12, 16, 24, 24, 30, 48])
    if width < 100 and rng.random() < 0.25:
        count = 330  # longer than the window that is aligned at once
    source = frames_of(art, rng, (width, height), count)
    guess = "ITU709" if height >= 720 or width >= 1280 else "ITU601"
    tag = _pick(rng, ["ITU709", "ITU709", "ITU601", None])
    tag = tag or ("ITU601" if codec == "libvpx" else None)  # VP8 itself stands for BT.601
    full = codec not in ("prores", "libvpx") and rng.random() < 0.2
    crf = int(rng.integers(18, 41))
    encoding = Encoding(source, codec, pix_fmt, container, crf, rate, tag or guess, full, tag, full)
    return Case(f"{art} {width}×{height}×{count} {codec} crf {crf}", source, rate, encoding)


def _planted(case: Case, kind: str, frames: Sequence[int] | None = None, **changes) -> Case:
    return replace(case, kind=kind, frames=frames, encoding=replace(case.encoding, **changes))


def _stretch(case: Case, rng: Generator, first: int = 0) -> range:
    """Choose one to four frames, often at an end of the clip."""
    count = len(case.source)
    length = min(_pick(rng, [1, 1, 1, 2, 4]), count // 2)
    last = count - length
    start = _pick(rng, [first, last, *rng.integers(first, last + 1, 4)])
    return range(start, start + length)


def _differ(one: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether a viewer could tell two frames apart: 16 pixels differ by over 32 levels."""
    return np.count_nonzero(abs(one.astype(np.int16) - other).max(axis=2) > 32) >= 16


def _distinct(case: Case, frames: range) -> bool:
    """Tell whether these frames differ from their neighbours, so that their place is clear."""
    near = case.source[max(frames.start - 1, 0) : frames.stop + 1]
    return all(_differ(near[i], near[j]) for i in range(len(near)) for j in range(i))


def _replaced(case: Case, kind: str, changes: dict[int, np.ndarray]) -> Case | None:
    if not all(_differ(case.source[index], picture) for index, picture in changes.items()):
        return None
    pictures = [changes.get(index, frame) for index, frame in enumerate(case.source)]
    return _planted(case, kind, sorted(changes), pictures=pictures)


def dropped(case: Case, rng: Generator) -> Case:
    gone = _stretch(case, rng)
    pictures = [*case.source[: gone.start], *case.source[gone.stop :]]
    place = list(gone) if _distinct(case, gone) else None
    return _planted(case, "frame_missing", place, pictures=pictures)


def doubled(case: Case, rng: Generator) -> Case:
    twice = _stretch(case, rng)
    pictures = list(case.source)
    pictures[twice.start : twice.start] = [pictures[twice.start]] * len(twice)
    place = [twice.start] if _distinct(case, twice[:1]) else None
    return _planted(case, "frame_extra", place, pictures=pictures)


def ahead(case: Case, rng: Generator) -> Case | None:
    if len(case.source) < 5 or not _distinct(case, range(4)):
        return None
    return _planted(case, "frame_missing", [0], pictures=[*case.source[1:], case.source[-1]])


def behind(case: Case, rng: Generator) -> Case | None:
    if len(case.source) < 5 or not _distinct(case, range(4)):
        return None
    return _planted(case, "frame_extra", [0], pictures=[case.source[0], *case.source[:-1]])


def repeated(case: Case, rng: Generator) -> Case | None:
    stuck = _stretch(case, rng, first=1)
    return _replaced(case, "frame_repeated", dict.fromkeys(stuck, case.source[stuck.start - 1]))


def foreign(case: Case, rng: Generator) -> Case | None:
    frames = _stretch(case, rng)
    model = case.source[frames.start]
    other = frames_of("shapes", rng, model.shape[1::-1], 1)[0]
    picture = _pick(rng, [model * 0, model * 0, model * 0 + 255, other])
    if not all(_differ(picture, frame) for frame in case.source):
        return None
    return _replaced(case, "frame_mismatch", dict.fromkeys(frames, picture))


def swapped(case: Case, rng: Generator) -> Case | None:
    one = int(rng.integers(len(case.source) - 1))
    other = _pick(rng, [one + 1, int(rng.integers(one + 1, len(case.source)))])
    return _replaced(case, "frames_reordered", {one: case.source[other], other: case.source[one]})


def text_order(case: Case, rng: Generator) -> Case | None:
    first = rng.integers(2)
    order = sorted(range(len(case.source)), key=lambda index: str(index + first))
    pictures = [case.source[index] for index in order]
    if not any(map(_differ, pictures, case.source, strict=True)):
        return None
    return _planted(case, "frames_reordered", pictures=pictures)


def _telling_patch(case: Case, weights: Sequence[float], offset: float) -> bool:
    """Tell whether most frames have flat 16×16 patches whose luma a fault moves by 8 levels."""

    def has_patch(frame: np.ndarray) -> bool:
        rows, columns = frame.shape[0] // 16, frame.shape[1] // 16
        patches = frame[: rows * 16, : columns * 16].reshape(rows, 16, columns, 16, 3)
        flat = np.ptp(patches, axis=(1, 3)).max(axis=2) <= 16
        return (flat & (abs(patches[:, 8, :, 8] @ np.array(weights) + offset) >= 8)).any()

    return np.mean([has_patch(frame) for frame in case.source]) > 0.5


def wrong_matrix(case: Case, rng: Generator) -> Case | None:
    if not _telling_patch(case, (0.0742, -0.1101, 0.0359), 0):
        return None
    other = "ITU601" if case.encoding.matrix == "ITU709" else "ITU709"
    return _planted(case, "matrix_mismatch", matrix=other)


def wrong_range(case: Case, rng: Generator) -> Case | None:
    if not _telling_patch(case, (0.03, 0.101, 0.0102), -16):
        return None
    return _planted(case, "range_mismatch", full_range=not case.encoding.full_range)


def wrong_rate(case: Case, rng: Generator) -> Case:
    others = [rate for rate in _RATES if rate != case.rate]
    closest = min(others, key=lambda rate: abs(rate - case.rate))
    return _planted(case, "rate_mismatch", rate=_pick(rng, [closest, _pick(rng, others)]))


def gap(case: Case, rng: Generator) -> Case | None:
    count = len(case.source)
    if count < 5:
        return None
    after, length = int(rng.integers(count - 1)), _pick(rng, [1, 2, 10])
    ticks = [index + length * (index > after) for index in range(count)]
    return _planted(case, "timestamp_gap", [after], ticks=ticks)


def late(case: Case, rng: Generator) -> Case:
    delay = _pick(rng, [1, 2, 30])
    return _planted(case, "late_start", ticks=range(delay, delay + len(case.source)))


def rotated(case: Case, rng: Generator) -> Case | None:
    if case.encoding.container not in ("mp4", "mov"):
        return None
    return _planted(case, "rotation", rotation=_pick(rng, [90, 180, 270]))


def cropped(case: Case, rng: Generator) -> Case:
    return _planted(case, "size_mismatch", pictures=[frame[:, 2:] for frame in case.source])


def _altered(case: Case, kind: str, alter: Callable, least: int = 32) -> Case | None:
    """Alter every picture, if that moves 64 pixels of most of them by over `least` levels."""
    pictures = [np.rint(alter(frame).clip(0, 255)).astype(np.uint8) for frame in case.source]
    moved = [
        np.count_nonzero(abs(np.int16(one) - other).max(axis=2) > least) >= 64
        for one, other in zip(pictures, case.source, strict=True)
    ]
    return _planted(case, kind, pictures=pictures) if np.mean(moved) > 0.5 else None


def _marked(frames: Sequence[np.ndarray], when: range, mark: Callable) -> list[np.ndarray]:
    marked = [frame.copy() if index in when else frame for index, frame in enumerate(frames)]
    for index in when:
        mark(marked[index])
    return marked


def _spot(case: Case, rng: Generator, width: int, height: int) -> tuple[slice, slice]:
    top, left = rng.integers(0, np.subtract(case.source[0].shape[:2], (height, width)) + 1)
    return np.s_[top : top + height, left : left + width]


def stamped(case: Case, rng: Generator) -> Case:
    """A patch of 8 to 32 pixels a side and 50 to 120 levels, that only one side has."""
    count, place = len(case.source), _spot(case, rng, *rng.integers(8, 33, 2))
    when = _pick(
        rng, [range(count), range(count), range(count // 3, count // 3 + max(count // 3, 1))]
    )
    strength = int(rng.integers(50, 121))

    def mark(frame: np.ndarray) -> None:
        behind = frame[place].mean()
        frame[place] = behind + (strength if behind < 128 else -strength)

    marked = _marked(case.source, when, mark)
    if rng.random() < 0.5:
        return _planted(case, "region_differs", when, pictures=marked)
    return replace(_planted(case, "region_differs", when), source=marked)


def other_figure(case: Case, rng: Generator) -> Case:
    """The digits of a price, 14 to 28 pixels tall, change places."""
    tall = int(rng.integers(14, 29))
    place, digits = (
        _spot(case, rng, 2 * tall + 8, tall + 8),
        rng.choice(list("0123456789"), 2, False),
    )

    def priced(figure: Sequence[str]) -> list[np.ndarray]:
        label = np.full_like(case.source[0][place], 245)
        write(label, (4, 2), "$" + "".join(figure), tall, 30)
        return _marked(case.source, range(len(case.source)), lambda f: np.copyto(f[place], label))

    planted = _planted(
        case, "region_differs", range(len(case.source)), pictures=priced(digits[::-1])
    )
    return replace(planted, source=priced(digits))


def red_for_blue(case: Case, rng: Generator) -> Case | None:
    return _altered(case, "channels_swapped", lambda frame: frame[:, :, ::-1], least=48)


def greyed(case: Case, rng: Generator) -> Case | None:
    weights = np.float32([[0.299] * 3, [0.587] * 3, [0.114] * 3])
    return _altered(case, "colour_lost", lambda frame: np.einsum("yxc,cd->yxd", frame, weights), 48)


def _regraded(case: Case, alter: Callable) -> Case | None:
    """Plant a change of tone where it moves a tenth of the pixels by 10 levels."""
    shares = [(abs(alter(f).clip(0, 255) - f).max(axis=2) >= 10).mean() for f in case.source[::3]]
    return _altered(case, "tone_mismatch", alter, least=8) if np.median(shares) > 0.1 else None


def gamma(case: Case, rng: Generator) -> Case | None:
    power = np.float32(rng.uniform(1.15, 2.2) ** rng.choice([-1, 1]))
    return _regraded(case, lambda frame: 255 * (frame / np.float32(255)) ** power)


def cast(case: Case, rng: Generator) -> Case | None:
    shift = np.float32(rng.permutation([-1, 0.3, rng.choice([-1, 1])]) * rng.uniform(10, 30))
    return _regraded(case, lambda frame: frame + shift)


def flipped(case: Case, rng: Generator) -> Case | None:
    axes = _pick(rng, [0, 0, 1, (0, 1)])
    return _altered(case, "geometry_mismatch", lambda frame: np.flip(frame, axes))


def shifted(case: Case, rng: Generator) -> Case | None:
    by = _pick(rng, [1, 1, 2, 4, 12]) * np.array(_pick(rng, [(0, 1), (1, 0), (-1, 0), (1, -1)]))
    height, width, _ = case.source[0].shape
    rows, columns = (
        (np.arange(n) - d).clip(0, n - 1) for n, d in ((height, by[0]), (width, by[1]))
    )
    return _altered(case, "geometry_mismatch", lambda frame: frame[rows][:, columns])


def zoomed(case: Case, rng: Generator) -> Case | None:
    size = np.array(case.source[0].shape[1::-1])
    spare = size * _pick(rng, [0.02, 0.05, 0.1, 0.25])
    corner = spare * _pick(rng, [0, 0.5, 0.5])
    box = (*corner, *(corner + size - spare))

    def zoom(frame: np.ndarray) -> np.ndarray:
        return np.asarray(Image.fromarray(frame).resize(tuple(size), Image.Resampling.BICUBIC, box))

    return _altered(case, "geometry_mismatch", zoom)


def tagged_as_hdr(case: Case, rng: Generator) -> Case | None:
    if np.mean([(frame.mean(axis=2) > 64).mean() > 0.01 for frame in case.source]) < 0.5:
        return None
    return _planted(case, "transfer_mismatch", transfer=_pick(rng, [16, 18]), primaries=9)


def overlay(case: Case, rng: Generator) -> Case:
    """The frames fade to nothing towards their edges, and the video keeps that."""
    height, width, _ = case.source[0].shape
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    alpha = np.uint8((0.9 - np.hypot(x, y)).clip(0, soft := rng.uniform(0.05, 0.6)) / soft * 255)
    source = [np.dstack([frame, alpha]) for frame in case.source]
    formats = [("libvpx-vp9", "yuva420p", "webm"), ("prores_ks", "yuva444p10le", "mov")]
    codec, pix_fmt, container = _pick(rng, formats)
    how = {"codec": codec, "pix_fmt": pix_fmt, "container": container, "pictures": source}
    encoding = replace(case.encoding, full_range=False, tagged_full_range=False, **how)
    return replace(
        case, name=f"{case.name}, as {codec} with alpha", source=source, encoding=encoding
    )


def wrong_alpha(case: Case, rng: Generator) -> Case | None:
    case, opaque = overlay(case, rng), rng.random() < 0.5

    def alter(frame: np.ndarray) -> np.ndarray:
        alpha = frame[:, :, 3:]
        return np.dstack([frame[:, :, :3] * (alpha / np.float32(255)), alpha | 255 * opaque])

    return _altered(case, "alpha_mismatch", alter, least=48)


def as_it_is(case: Case, rng: Generator) -> Case:
    return case


def blurred(case: Case, rng: Generator) -> Case:
    blur = ImageFilter.GaussianBlur(sigma := rng.uniform(0.5, 3))
    pictures = [np.asarray(Image.fromarray(frame).filter(blur)) for frame in case.source]
    encoding = replace(case.encoding, pictures=pictures)
    return replace(case, name=f"{case.name}, blurred by {sigma:.1f}", encoding=encoding)


def starved(case: Case, rng: Generator) -> Case:
    crf = {"libvpx-vp9": 60, "libsvtav1": 50}.get(case.encoding.codec, 40)
    return replace(case, name=f"{case.name}, then {crf}", encoding=replace(case.encoding, crf=crf))


HARMLESS = [*[as_it_is] * 6, starved, starved, blurred, overlay]
FAULTS: list[Callable[[Case, Generator], Case | None]] = [
    *(dropped, doubled, repeated, foreign, swapped, wrong_matrix, wrong_range) * 3,
    *(ahead, behind, text_order) * 2,
    *(wrong_rate, gap, late, rotated, cropped),
    *(stamped,) * 3,
    *(other_figure, red_for_blue, greyed, gamma, cast, flipped, shifted, zoomed, wrong_alpha) * 2,
    tagged_as_hdr,
]
