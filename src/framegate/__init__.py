"""Tells you whether a commit changed or damaged the video that your code renders.

Names load on first use, so that `compare`, `--help` and pytest start without numpy and FFmpeg.
"""

from framegate.errors import FramegateError as FramegateError
lazy from framegate import compare as compare
lazy from framegate import golden as golden
lazy from framegate import mutations as mutations
lazy from framegate.commands.bisect import bisect as bisect
lazy from framegate.commands.bless import bless as bless
lazy from framegate.commands.check import check as check
lazy from framegate.commands.demo import demo as demo
lazy from framegate.commands.diff import diff as diff
lazy from framegate.commands.exam import exam as exam
lazy from framegate.commands.init import init as init
lazy from framegate.commands.measure import measure as measure
lazy from framegate.commands.prune import prune as prune
lazy from framegate.commands.run import run as run
lazy from framegate.levers.lever import Lever as Lever
lazy from framegate.media.stills import read_image as read_image
lazy from framegate.model.outcome import Outcome as Outcome
lazy from framegate.report.page.document import write_page as write_page

__version__ = "0.1.0"
