"""The build and options that x264 and x265 write into their streams."""

import re
from dataclasses import dataclass, field

from framegate.media.info import Setting

_MESSAGE = re.compile(
    rb"(?P<build>x264 - core [ -~]{1,80}?|x265 \(build [ -~]{1,200}?) - H\.26[45]"
    rb"[ -~]{0,200}? - options: (?P<options>[ -~]*)"
)
# These follow the machine or the clip's length, not the user's choices.
_CIRCUMSTANCES = {
    *("threads", "lookahead_threads", "slices"),
    *("cpuid", "frame-threads", "numa-pools", "total-frames", "log-level"),
}


@dataclass(frozen=True)
class Signature:
    build: str | None = None
    threads: int | None = None
    options: dict[str, Setting] = field(default_factory=dict)


def signature_in(stream_start: bytes) -> Signature:
    found = _MESSAGE.search(stream_start)
    if not found:
        return Signature()
    words = (word.partition("=") for word in found["options"].decode().split())
    options = {key: _setting(value) if equals else 1 for key, equals, value in words}
    threads = options.get("threads", options.get("frame-threads"))
    return Signature(
        build=found["build"].decode().replace(" - ", " ").partition(":")[0],
        threads=threads if isinstance(threads, int) else None,
        options={key: value for key, value in options.items() if key not in _CIRCUMSTANCES},
    )


def _setting(written: str) -> Setting:
    if not re.fullmatch(r"-?\d{1,15}(\.\d+)?", written):
        return written
    number = float(written)
    return int(number) if number.is_integer() else number
