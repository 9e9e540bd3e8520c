"""Install the peers, run the benchmarks and print their table.

    python benchmarks/run.py [--work FOLDER] [AREA…]

It needs Linux, framegate's `dev` extra, npm, and ffmpeg on PATH (for the peer `an`).
"""

import argparse
import compileall
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from harness import Figure

import framegate

AREAS = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


def line(figure: Figure) -> str:
    bounds = (("≥", figure.at_least), ("≤", figure.at_most))
    target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    missed = "" if figure.met else " **missed**"
    return f"| {figure.what} | {value} {figure.unit} | {target}{missed} | {figure.detail} |"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of: {', '.join(AREAS)}")
    parser.add_argument("--work", type=Path, help="keep clips and peers here for the next time")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(unknown)}")
    compileall.compile_dir(Path(framegate.__file__).parent, quiet=1)  # as an installer does
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    figures = []
    print("| What | Measured | Target | Detail |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for area in options.areas or AREAS:
            work = (options.work or Path(scratch)).resolve() / area
            work.mkdir(parents=True, exist_ok=True)
            for figure in import_module(f"bench_{area}").measure(work):
                print(line(figure), flush=True)
                figures.append(figure)
    return int(not all(figure.met for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
