"""Describing a scene's delivered file, so that it can be blessed or held to a bless."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import get_args

import numpy as np
from msgspec import structs

from framegate.changes import boxes
from framegate.delivery.holds import paired
from framegate.golden.capture import Capture
from framegate.golden.quality import decibels
from framegate.golden.timing import marks_of
from framegate.media.encode import OwnEncode
from framegate.media.form import form_of, times_of
from framegate.media.info import Picture
from framegate.media.video import open_video
from framegate.model.delivery import Delivered, Fault, Quality
from framegate.model.notation import Box, parse_colour
from framegate.model.spec import Matrix, SceneSpec
from framegate.model.vocabulary import Misread
from framegate.panel.quality import QualityMeter
from framegate.pipeline.measurements import Measurements
from framegate.pixels.canonical import alpha_of, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.fitting import FITS, Fit, unchanged
from framegate.pixels.frame import Frame
from framegate.pixels.planes import FramePair, PlaneFormat, Planes, paired_alpha
from framegate.threads import in_order

_MOVE_THE_PAIRS = {"frame_missing", "frame_extra", "size_mismatch", "rotation", *get_args(Misread)}
_SAMPLED_PAIRS = 3
_YARDSTICK_PIXELS, _YARDSTICK_FRAMES = 50_000_000, 96  # at most; 24 frames at 1080p
_SHORT_LOOKAHEAD = {"rc-lookahead": 12}  # the default would take 400 MB at 1080p


def delivered_of(spec: SceneSpec, capture: Capture, found: Measurements) -> Delivered:
    path = capture.clip.delivery
    assert path
    faults = [
        Fault(each.kind, each.frames, each.box)
        for each in found.findings
        if each.severity == "fault"
    ]
    delivered = Delivered(
        form_of(path),
        marks_of(times_of(path)),
        found.video_sha256,
        found.encode_side["settings"],
        faults,
        found.quality if capture.clip.video else None,
    )
    kinds = {fault.kind for fault in faults}
    if capture.clip.video and kinds & _MOVE_THE_PAIRS and kinds <= set(spec.scene.accept):
        pairing = _Pairing(spec, capture, delivered)
        return structs.replace(delivered, quality=pairing.quality(pairing.pairs()))
    return delivered


def with_yardstick(spec: SceneSpec, capture: Capture, delivered: Delivered) -> Delivered:
    """Add how far the video is behind framegate's own encode, in the stretch where it is worst."""
    if not (quality := delivered.quality) or delivered.db_behind_own_encode is not None:
        return delivered
    errors = [math.hypot(*map(float, line.split())) for line in quality.cell_errors]
    length = max(min(_YARDSTICK_PIXELS // capture.clip.pixels, _YARDSTICK_FRAMES), 2)
    last_start = max(delivered.times[-1][0] - length, 0)
    start = min(errors.index(max(errors)) * quality.period, last_start)
    pairing, references = _Pairing(spec, capture, delivered), []
    with OwnEncode(pairing.size, capture.rate, x264_params=_SHORT_LOOKAHEAD) as encoder:

        def noted(pair: FramePair) -> FramePair:
            assert pair.rgb is not None
            references.append(to_planes(pair.rgb, encoder.plane_format))
            return pair

        theirs = pairing.quality(map(noted, pairing.pairs(start, start + length)))
        both = enumerate(zip(references, encoder.round_trip(iter(references)), strict=True))
        ours = pairing.quality(
            FramePair(at, None, due, got.planes, None) for at, (due, got) in both
        )
    if not (ours and theirs):
        return delivered
    behind = decibels(ours.planes["brightness"], theirs.planes["brightness"])
    return structs.replace(delivered, db_behind_own_encode=round(behind, 2))


class _Pairing:
    """Pairs each picture with the frame that it shows, allowing for accepted faults."""

    def __init__(self, spec: SceneSpec, capture: Capture, delivered: Delivered) -> None:
        assert capture.clip.video
        self._capture, self._path, self._delivered = capture, capture.clip.video, delivered
        self._matte = parse_colour(spec.scene.matte)
        with open_video(self._path) as video:
            self.size, stated = video.info.size, video.info.format
        kinds = {fault.kind for fault in delivered.faults}
        self._fit: Fit = unchanged
        self._format = stated
        fits = FITS if kinds & {"size_mismatch", "rotation"} else [unchanged]
        # At another size no colours are judged, so they may be misread as well.
        misread = kinds & {"size_mismatch", "rotation", *get_args(Misread)}
        if misread:
            step = max(len(capture.digests) // _SAMPLED_PAIRS, 1)
            samples = list(islice(self._matched(), step // 2, step * _SAMPLED_PAIRS, step))
            self._fit = min(fits, key=lambda fit: self._misfit(samples, fit, stated))
            formats = (
                replace(stated, matrix=matrix, full_range=full)
                for matrix, full in product(get_args(Matrix), (False, True))
            )
            self._format = min([stated, *formats], key=partial(self._misfit, samples, self._fit))

    def pairs(self, start: int = 0, stop: int | None = None) -> Iterator[FramePair]:
        def pair(numbered: tuple[int, tuple[Frame, Picture]]) -> FramePair:
            return self._pair(numbered[0], *numbered[1], self._fit, self._format)

        chosen = islice(enumerate(self._matched()), start, stop)
        return in_order(pair, chosen, self._capture.clip.pixels)

    def quality(self, pairs: Iterator[FramePair]) -> Quality | None:
        meter = QualityMeter(self.size, list(filter(None, map(self._moved, self._capture.ignore))))
        for pair in pairs:
            meter.add(meter.look(pair))
        return meter.quality()

    def _matched(self) -> Iterator[tuple[Frame, Picture]]:
        with open_video(self._path, self._matte) as video:
            counts = self._showings()
            showings = zip(self._capture.clip.frames(), counts, strict=False)
            frames = (frame for frame, times in showings for _ in range(times))
            # As in the measuring pass, one picture may stand for a hold.
            merges = sum(counts) != self._delivered.times[-1][0]
            rate = self._capture.rate if merges else None
            for frame, picture in paired(frames, self._planes_of, video.pictures(), rate):
                if frame and picture:
                    yield frame, picture

    def _planes_of(self, frame: Frame) -> Planes:
        return to_planes(flatten(frame.load(), self._matte), self._format)

    def _showings(self) -> list[int]:
        """Count how often the video shows each frame."""
        places = {fault.kind: fault.frames for fault in self._delivered.faults}
        counts = np.ones(len(self._capture.digests), int)
        counts[places.get("frame_missing", [])] = 0
        if extra := places.get("frame_extra"):
            counts[extra] += 1
            counts[extra[-1]] += max(self._delivered.times[-1][0] - counts.sum(), 0)
        return list(counts.tolist())

    def _pair(
        self, index: int, frame: Frame, picture: Picture, fit: Fit, held: PlaneFormat
    ) -> FramePair:
        pixels = frame.load()
        rgb, alpha = fit(flatten(pixels, self._matte), self.size), alpha_of(pixels)
        both = paired_alpha(None if alpha is None else fit(alpha, self.size), picture.alpha)
        return FramePair(index, rgb, to_planes(rgb, held), picture.planes, None, both)

    def _misfit(self, samples: list[tuple[Frame, Picture]], fit: Fit, held: PlaneFormat) -> float:
        meter = QualityMeter(self.size)
        looks = (meter.look(self._pair(0, *sample, fit, held)) for sample in samples)
        return sum(float(look.squared.sum()) for look in looks if look)

    def _moved(self, region: Box) -> Box | None:
        """Return where an ignored region of the frames lies in the video."""
        mask = np.zeros(self._capture.clip.size[::-1], np.uint8)
        mask[boxes.slices(region)] = 255
        rows, columns = np.nonzero(self._fit(mask, self.size))
        return boxes.around(columns, rows) if rows.size else None
