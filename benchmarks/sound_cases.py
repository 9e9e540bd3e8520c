"""Correct encodes of generated sound, and encodes with one planted fault."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sound_art import KINDS, RATE, add, coloured, cue, made, placed

from framegate.media.clip import SoundPart
from framegate.sound.comparing import differences_between
from framegate.sound.encoding import kept_copy
from framegate.sound.soundtrack import Soundtrack

CODECS = {"aac": "m4a", "libopus": "opus", "libmp3lame": "mp3"}
KILOBITS = 64, 64, 96, 128, 192, 256


@dataclass(frozen=True)
class Planted:
    kind: str
    what: str
    by: float | None = None
    within: float = 0
    at: float | None = None  # seconds

    def is_named_by(self, found):
        """The kind must be the only one, with the right size and time."""
        if {each.kind for each in found} != {self.kind}:
            return False
        if self.by is not None:
            return len(found) == 1 and bool(abs(found[0].by - self.by) <= self.within)
        spans = [each.seconds or (0, 0) for each in found]
        return self.at is None or any(start - 0.05 <= self.at <= end + 0.05 for start, end in spans)


def sized(random, least, most):
    """A third of the faults have the least size that must be seen."""
    return least if random.random() < 1 / 3 else least * (most / least) ** random.random()


def loud_moment(random, mix, seconds):
    """Return the start of a stretch that sounds throughout, and the stretch's length in samples."""
    step = RATE // 200
    power = (mix[: len(mix) // step * step] ** 2).reshape(-1, 2 * step).mean(axis=1)
    while True:
        steps = max(int(seconds * 200), 1)
        weakest = np.lib.stride_tricks.sliding_window_view(power, steps).min(axis=1)
        if len(starts := np.flatnonzero(weakest[40:-20] > power.max() / 100) + 40):
            return int(random.choice(starts)) * step, int(seconds * RATE)
        seconds /= 2


def missing(random, mix):
    return mix * 0, Planted("sound_missing", "muted")


def offset(random, mix):
    by = sized(random, 5, 280) * random.choice([-1, 1])
    count = round(by * RATE / 1000)
    moved = np.pad(mix, ((max(count, 0), max(-count, 0)), (0, 0)))[max(-count, 0) :][: len(mix)]
    return moved, Planted("sound_offset", f"{by:.1f} ms", by, 1)


def drift(random, mix):
    """The size is reached between the first sound and the last."""
    by = sized(random, 20, 150) * RATE / 1000
    heard = np.flatnonzero(abs(mix).max(axis=1) > 0.01)
    first, last = heard[0], heard[-1]
    if random.random() < 0.5:
        longer = int(by * random.choice([-1, 1]) * len(mix) / (last - first))
        stretched = np.fft.irfft(np.fft.rfft(mix, axis=0), len(mix) + longer, axis=0)
        stretched *= len(stretched) / len(mix)
        return stretched, Planted("sound_drift", f"smoothly by {longer / 48:.0f} ms")
    joins = int(random.integers(1, 5))
    parts = np.split(mix, np.linspace(first, last, joins + 2).astype(int)[1:-1])
    padded = [np.pad(part, ((0, int(by / joins)), (0, 0))) for part in parts[:-1]]
    what = f"by {by / 48:.0f} ms at {joins} joins"
    return np.concatenate([*padded, parts[-1]]), Planted("sound_drift", what)


def gain(random, mix):
    by = sized(random, 0.5, 12) * random.choice([-1, 1])
    by = min(by, -20 * np.log10(abs(mix).max()) - 2)
    return mix * 10 ** (by / 20), Planted("sound_gain", f"{by:.2f} dB", by, 0.55)


def gap(random, mix):
    start, length = loud_moment(random, mix, sized(random, 0.02, 0.5))
    length = (
        len(mix) if random.random() < 0.15 and start > len(mix) / 2 else max(length, RATE // 50)
    )
    mix[start : start + length] = 0
    what = f"{length / 48:.0f} ms at {start / RATE:.2f} s"
    return mix, Planted("sound_gap", what, at=start / RATE + 0.01)


def channels(random, mix):
    matrices = {
        "swapped": [[0, 1], [1, 0]], "left lost": [[0, 0], [0, 1]], "right lost": [[1, 0], [0, 0]],
        "folded": [[0.5, 0.5], [0.5, 0.5]], "right inverted": [[1, 0], [0, -1]],
    }  # fmt: skip
    what = random.choice([*matrices, "one delayed"])
    if what == "one delayed":
        side, count = random.integers(2), round(sized(random, 5, 280) * RATE / 1000)
        mix[:, side] = np.pad(mix[:, side], (count, 0))[: len(mix)]
        return mix, Planted("sound_channels", f"channel {side} delayed by {count / 48:.0f} ms")
    return mix @ np.array(matrices[what]), Planted("sound_channels", what)


def differs(random, mix):
    what = random.choice(["click", "stray cue", "replaced", "distorted", "repeated tail"])
    start, _ = loud_moment(random, mix, 0.05)
    at, peak = start / RATE, abs(mix).max()
    if what == "click":
        mix[start : start + 24] += peak * 1.2
    elif what == "stray cue":
        at = random.uniform(0.2, len(mix) / RATE - 0.5)
        add(mix, at, placed(stray := cue(random), 0.5) * peak)
        at += abs(stray).argmax() / RATE if abs(stray[:480]).max() < 0.1 else 0.01
    elif what == "replaced":
        piece = mix[start : start + RATE // 4]
        other = np.sin(2 * np.pi * random.uniform(300, 2000) * np.arange(len(piece)) / RATE)
        other = other[:, None] + coloured(random, len(piece), 1) / 4
        piece[:] = other * piece.std(axis=0) / other.std()
        at += 0.1
    elif what == "distorted":
        piece = mix[max(start - RATE // 4, 0) : start + RATE // 4]
        clipped = piece.clip(*np.array([-0.15, 0.15]) * abs(piece).max())
        piece[:] = clipped * piece.std() / clipped.std()
        at = None
    else:
        end = np.flatnonzero(abs(mix).max(axis=1) > peak / 10)[-1]
        mix, at = np.concatenate([mix, mix[end - int(random.uniform(0.1, 0.6) * RATE) :]]), None
    return mix, Planted("sound_differs", f"{what} near {start / RATE:.2f} s", at=at)


FAULTS = missing, offset, drift, gain, gap, channels, differs


def encoded(mix, path, *options):
    source = ["-f", "f32le", "-ar", str(RATE), "-ac", str(mix.shape[1]), "-i", "-"]
    command = ["ffmpeg", "-v", "error", "-y", *source, *map(str, options), path]
    subprocess.run(command, input=mix.astype("<f4").tobytes(), check=True)
    return path


def sound_of(path):
    return Soundtrack([SoundPart(path)])


def delivered(random, mix, stem):
    codec, kilobits = random.choice(list(CODECS)), random.choice(KILOBITS)
    rate = RATE if codec == "libopus" else random.choice([44100, RATE])
    path = stem.with_suffix(f".{CODECS[codec]}")
    encoded(mix, path, "-ar", rate, "-c:a", codec, "-b:a", f"{kilobits}k")
    return path, f"{codec} {kilobits}k"


@dataclass(frozen=True)
class Case:
    """Half of the cases are held to their mix, and half to a bless of another correct encode."""

    what: str
    reference: Path
    today: Path
    blessed: bool
    planted: Planted | None

    def named(self):
        old, new = sound_of(self.reference), sound_of(self.today)
        if self.blessed:
            if not (kept := self.reference.with_name("kept.webm")).exists():
                kept.write_bytes(kept_copy(old))
            old = Soundtrack([SoundPart(kept)], old.tracks)
        return differences_between(old, new)


def make_case(folder, seed, number, *, faulty):
    random = np.random.default_rng([seed, number, faulty])
    folder.mkdir(parents=True)
    kind, blessed = list(KINDS)[number % len(KINDS)], number % 2 == 1
    mix = made(kind, random, random.uniform(3, 8))
    fault = FAULTS[number % len(FAULTS)]
    if random.random() < 0.15 and not (faulty and fault is channels):
        mix = np.repeat(mix.mean(axis=1, keepdims=True), 2, axis=1)
    reference, held_to = (
        delivered(random, mix, folder / "blessed")
        if blessed
        else (encoded(mix, folder / "mix.wav"), "the mix")
    )
    mix, planted = fault(random, mix) if faulty else (mix, None)
    today, codec = delivered(random, mix, folder / "today")
    return Case(f"{kind}, {codec} against {held_to}", reference, today, blessed, planted)
