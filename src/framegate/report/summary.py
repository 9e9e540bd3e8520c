"""A check as Markdown, for a pull request or a job's summary."""

import re
from collections.abc import Iterator

from framegate.compare.check import explained
from framegate.compare.text import other_movement, particulars
from framegate.model.comparison import Comparison
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult
from framegate.model.wording import counted, listed, one_line

MAX_LIST_BYTES = 30_000  # GitHub takes comments of up to 65,536 characters

_MARKS = {Outcome.ERROR: "💥", Outcome.FAIL: "❌", Outcome.INCONCLUSIVE: "⚠️", Outcome.PASS: "✅"}
_TOKEN = re.compile(r"(?P<code>`[^`]+`[,.;:]?)(?!\S)|\S+")
_HARMLESS = re.compile(r"\(?[+-]?(?:[^\W_]+(?:['-][^\W_]+)?|\d[\d,.-]*%?|[→…])\)?[,.;:]?")


def summary(result: CheckResult) -> str:
    """Failures come first, and the list is cut before it outgrows a comment."""
    whole, row = explained(result), result.run.row
    troubled = {name for c in whole.causes if c.outcome is not Outcome.PASS for name in c.scenes}
    scenes = counted(len(row.scenes) + len(row.errors), "scene")
    fence = "`" * max(3, _longest_backticks(whole.next_command) + 1)
    paragraphs = [
        f"## {_MARKS[whole.outcome]} framegate: {whole.outcome}",
        f"{len(row.scenes.keys() - troubled):,} of {scenes} passed. "
        f"Baseline: {_inert(one_line(result.baseline, 1000))}",
        "\n".join(_within_budget(list(_items(whole)))),
        f"{whole.advice}:",
        f"{fence}sh\n{whole.next_command}\n{fence}",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _items(whole: Comparison) -> Iterator[str]:
    for cause in whole.causes:
        where = f"{listed(cause.scenes)}: " if cause.scenes else ""
        yield f"- {_MARKS[cause.outcome]} {_inert(where + cause.detail)}"
        yield from (f"  - {_inert(line)}" for line in particulars(whole, cause, cause.scenes))
    for title, lines in other_movement(whole):
        yield f"- {title}"
        yield from (f"  - {_inert(line)}" for line in lines)
    yield from (f"- Note: {_inert(caveat)}" for caveat in whole.caveats)


def _within_budget(lines: list[str]) -> list[str]:
    spent = 0
    for position, line in enumerate(lines):
        spent += len(line.encode()) + 1
        if spent > MAX_LIST_BYTES:
            return [*lines[:position], f"- … and {counted(len(lines) - position, 'more line')}"]
    return lines


def _inert(line: str) -> str:
    """Put every word that is not plainly harmless into a code span.

    Backslashes would stop markup, but not GitHub's mentions, references and bare links.
    """

    def spanned(token: re.Match[str]) -> str:
        if token["code"] or _HARMLESS.fullmatch(token[0]):
            return token[0]
        word = token[0].rstrip(",.;:") or token[0]
        fence = "`" * (_longest_backticks(word) + 1)
        pad = " " if "`" in word else ""
        return f"{fence}{pad}{word}{pad}{fence}{token[0].removeprefix(word)}"

    return " ".join(map(spanned, _TOKEN.finditer(line)))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
