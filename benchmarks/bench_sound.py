"""How often a fault of sound gets the right name, and what judging sound costs.

As a script it lists the cases that go wrong: `python benchmarks/bench_sound.py [SEED [CASES]]`.
"""

import ctypes
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from harness import FRAMEGATE, Figure, cost_of
from sound_art import made
from sound_cases import encoded, make_case, sound_of
from sound_standard import STANDARDS

from framegate.sound.levels import levels_of

SEED = 904  # the rules and thresholds were set on seeds 1 to 3, 11, 12, 21 to 24, and 900 to 903
CASES = 500
WITHOUT_ASSEMBLY = 3  # one case in this many is judged a second time


def measure(work: Path) -> Iterator[Figure]:
    yield from _accuracy(work, SEED, CASES)
    yield _standards(work)
    yield from _costs(work)


def _accuracy(work: Path, seed: int, cases: int, show=lambda *_: None) -> Iterator[Figure]:
    tally = Counter()
    for faulty in (False, True):
        for number in range(cases):
            shutil.rmtree(work / "case", ignore_errors=True)
            case = make_case(work / "case", seed, number, faulty=faulty)
            found = case.named()
            right = case.planted.is_named_by(found) if faulty else not found
            if not right:
                show(number, case.what, case.planted, *(each.text for each in found))
            tally.update({(faulty, "right"): right, (faulty, "failed"): bool(found)})
            tally[faulty, "peer failed"] += _envelopes_differ(case.reference, case.today)
            if number % WITHOUT_ASSEMBLY == 0:
                with assembly_off():
                    again = case.named()
                kinds = [[each.kind for each in side] for side in (found, again)]
                tally.update(twice=1, swayed=kinds[0] != kinds[1])

    def share(what: str, key: str, **target: float) -> Figure:
        count = tally[True, key]
        return Figure(what, 100 * count / cases, "%", detail=f"{count} of {cases}", **target)

    of_all, twice = f"of {cases} correct encodes", f"of {tally['twice']}"
    yield Figure("False alarms", tally[False, "failed"], "cases", at_most=0, detail=of_all)
    yield share("Faults named rightly, and nothing else named", "right", at_least=98)
    yield share("Faults that fail", "failed")
    yield Figure("Envelope rule: false alarms", tally[False, "peer failed"], "cases", detail=of_all)
    yield share("Envelope rule: faults that fail", "peer failed")
    yield Figure(
        "Other verdicts without assembly", tally["swayed"], "cases", at_most=0, detail=twice
    )


def _envelopes_differ(*paths: Path) -> bool:
    """The rule of HyperFrames' harness: mono loudness envelopes must correlate at 0.9."""
    envelopes = []
    for path in paths:
        mono = np.concatenate(list(sound_of(path).blocks(0, 16000, ("FL", "FR")))).mean(axis=1)
        windows = np.lib.stride_tricks.sliding_window_view(mono, 2048)[::1024]
        envelopes.append(np.sqrt((windows**2).mean(axis=1)))
    length = min(map(len, envelopes))
    with np.errstate(invalid="ignore", divide="ignore"):
        return not np.corrcoef([each[:length] for each in envelopes])[0, 1] >= 0.9


@contextmanager
def assembly_off() -> Iterator[None]:
    """Make the FFmpeg that PyAV bundles on Linux use plain C in what it opens from now on."""
    (library,) = Path(av.__file__).parents[1].glob("av.libs/libavutil*")
    force = ctypes.CDLL(str(library)).av_force_cpu_flags
    force(0)
    try:
        yield
    finally:
        force(-1)


def _standards(work: Path) -> Figure:
    missed = []
    for case in STANDARDS:
        sound = sound_of(encoded(case.samples(), work / "case.wav", "-c:a", "pcm_f32le"))
        with assembly_off():
            plain = levels_of(sound, 0, 0)
        values = [getattr(each, case.figure) for each in (plain, levels_of(sound, 0, 0))]
        missed += [case.name] * any(not case.least <= each <= case.most for each in values)
    detail = f"of {len(STANDARDS)}, with and without assembly. {', '.join(missed)}"
    return Figure("EBU cases out of tolerance", len(missed), "cases", at_most=0, detail=detail)


def _costs(work: Path) -> Iterator[Figure]:
    """The picture is tiny, and the time that it takes by itself is subtracted."""

    def ffmpeg(words: str) -> None:
        subprocess.run(["ffmpeg", "-v", "error", "-y", *words.split()], cwd=work, check=True)

    random = np.random.default_rng(SEED)
    minute = np.concatenate([made(kind, random, 20) for kind in ("speech", "music", "noise")])
    encoded(minute, work / "minute.wav")
    costs = {}
    for minutes in (2, 10):
        ffmpeg(f"-stream_loop {minutes - 1} -i minute.wav mix.wav")
        ffmpeg(f"-f lavfi -i testsrc2=s=32x32:r=1/10:d={60 * minutes} -pix_fmt yuv420p mute.mp4")
        ffmpeg("-i mute.mp4 -i mix.wav -c:v copy -aac_coder fast -b:a 160k film.mp4")
        costs[minutes] = cost_of(
            [*FRAMEGATE, "measure", "film.mp4", "--sound", "mix.wav"], cwd=work
        )
    mute = cost_of([*FRAMEGATE, "measure", "mute.mp4"], cwd=work)
    meter = "ffmpeg -v error -i film.mp4 -vn -af ebur128=peak=true -f null -"
    peer, ours = cost_of(meter.split(), cwd=work).seconds, costs[10].seconds - mute.seconds
    detail = f"{ours:.2f} s against {peer:.2f} s; the whole command took {costs[10].seconds:.2f} s"
    what = "Ten minutes of stereo measured and held to their mix, against `ebur128` with true peak"
    yield Figure(what, ours / peer, "×", at_most=2, detail=detail)
    detail = f"{costs[2].peak_mb:.0f} MB, then {costs[10].peak_mb:.0f} MB"
    growth = costs[10].peak_mb / costs[2].peak_mb
    yield Figure("Memory for ten minutes, against two", growth, "×", at_most=1.1, detail=detail)


if __name__ == "__main__":
    given = [*map(int, sys.argv[1:])]
    with tempfile.TemporaryDirectory() as scratch:
        for figure in _accuracy(Path(scratch), *given, *(SEED, CASES)[len(given) :], print):
            print(f"{figure.what}: {figure.value:.1f} {figure.unit} ({figure.detail})")
