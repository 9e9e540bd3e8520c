"""The review page: one HTML file that needs no network and no server."""

from os import PathLike
from pathlib import Path

from framegate.files import write_atomically
from framegate.model.history import History
from framegate.report.page.document import assemble
from framegate.report.page.review import Result, review_of


def write_page(
    path: str | PathLike[str], result: Result, *, history: History | None = None
) -> None:
    """Replace `path` with the page for `result`. The file stays under 25 MB."""
    write_atomically(Path(path), assemble(review_of(result), history), durable=False)
