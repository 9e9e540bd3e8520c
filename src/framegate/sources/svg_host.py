"""A process that answers each SVG text with its PNG, or with a message that says what is wrong."""

from framegate.errors import FramegateError
from framegate.media.svg import png_of_svg
from framegate.sources.child_process import Caller
from framegate.tuning import tune_process


def serve() -> None:
    tune_process()
    caller = Caller()
    for svg in caller.messages:
        try:
            caller.send(png_of_svg(svg))
        except FramegateError as error:
            caller.send(str(error))
        except ValueError as error:
            caller.send(f"the SVG cannot be read: {error}")
