"""The build step of a scene that the `pixi` painter draws."""

import argparse
import runpy
import sys
from fractions import Fraction
from pathlib import Path

from framegate.errors import FramegateError
from framegate.stage.pixi import write_page

parser = argparse.ArgumentParser("python -m framegate.stage.pixi", description=__doc__)
parser.add_argument("scene", type=Path, help="a Python file that defines shapes(t)")
parser.add_argument("folder", type=Path, help="where to write the page")
parser.add_argument("--fps", type=Fraction, required=True)
parser.add_argument("--duration", type=float, required=True)
options = parser.parse_args()

sys.path.insert(0, str(options.scene.parent))
shapes = runpy.run_path(str(options.scene))["shapes"]
try:
    write_page(shapes, options.folder, fps=float(options.fps), duration=options.duration)
except FramegateError as error:
    sys.exit(str(error))
