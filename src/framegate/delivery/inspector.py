"""One streaming pass over the pairs of a clip, and the findings at its end."""

from array import array
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from framegate.delivery.kinds import fault
from framegate.delivery.timing import timing_findings
from framegate.media.info import VideoInfo
from framegate.model.row import Finding
from framegate.pixels.pair import Pair


@dataclass(frozen=True)
class Glance:
    in_source: bool
    delivered: bool
    time: Fraction | None


class Inspector:
    def __init__(self, info: VideoInfo, size: tuple[int, int], rate: Fraction | None) -> None:
        self._info, self._rate = info, rate
        self._times = array("d")
        self._sources = self._pictures = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def look(self, pair: Pair, previous: Pair | None) -> Glance:
        return Glance(pair.reference is not None, pair.delivered is not None, pair.time)

    def add(self, glance: Glance) -> None:
        self._sources += glance.in_source
        self._pictures += glance.delivered
        if glance.time is not None:
            self._times.append(float(glance.time))

    def findings(self) -> list[Finding]:
        findings = timing_findings(np.asarray(self._times), self._info, self._rate, int)
        if self._sources != self._pictures:
            kind = "frame_missing" if self._pictures < self._sources else "frame_extra"
            detail = f"The video has {self._pictures} frames and the source {self._sources}."
            findings.append(fault(kind, detail))
        return findings
