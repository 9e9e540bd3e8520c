"""A check for CI systems: JUnit XML with a test case for each scene, and a summary in Markdown."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from framegate.compare.text import other_movement, particulars
from framegate.files import writing
from framegate.model.comparison import Comparison
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult
from framegate.model.verdict import Problem, per_scene
from framegate.model.wording import counted, listed, one_line, spelled_out, untold
from framegate.report.text import BLESS_A_PROPOSAL, compared_with

# CI systems show a skipped test as green, so an inconclusive scene is a failure of its own type.
_TAGS = {Outcome.ERROR: "error", Outcome.FAIL: "failure", Outcome.INCONCLUSIVE: "failure"}
_WHOLE_CHECK = "(the check)"
_LONGEST = 2000


def junit(result: CheckResult) -> str:
    row, whole = result.run.row, result.comparison
    causes: dict[str, list[Problem]] = {name: [] for name in row.scenes} | per_scene(whole.causes)
    if general := [cause for cause in whole.causes if not cause.scenes]:
        causes[_WHOLE_CHECK] = general
    seconds = {name: scene.provenance.wall_seconds or 0 for name, scene in row.scenes.items()}
    cases = [_case(name, each, whole, seconds.get(name, 0)) for name, each in causes.items()]
    tags = Counter(child.tag for case in cases for child in case)
    totals = {
        "name": "framegate",
        "tests": str(len(cases)),
        "failures": str(tags["failure"]),
        "errors": str(tags["error"]),
        "time": f"{sum(seconds.values()):.3f}",
    }
    document = Element("testsuites", totals)
    suite = SubElement(document, "testsuite", totals, skipped="0")
    baseline = one_line(result.baseline, _LONGEST)
    SubElement(SubElement(suite, "properties"), "property", name="baseline", value=baseline)
    suite.extend(cases)
    indent(document)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(document, encoding="unicode")}\n'


def _case(name: str, causes: list[Problem], whole: Comparison, seconds: float) -> Element:
    """`causes` are worst first."""
    case = Element(
        "testcase", classname="framegate", name=spelled_out(name, _LONGEST), time=f"{seconds:.3f}"
    )
    lines = []
    for cause in causes:
        lines += [cause.detail, *(f"    {line}" for line in particulars(whole, cause, [name]))]
    if causes and (tag := _TAGS.get(causes[0].outcome)):
        ending = SubElement(case, tag, type=causes[0].outcome.value, message=causes[0].detail)
        ending.text = "\n".join([*lines, "", f"{whole.advice}:", f"  {whole.next_command}"])
    elif causes:
        SubElement(case, "system-out").text = "\n".join(lines)
    return case


MAX_LIST_BYTES = 30_000  # GitHub takes comments of up to 65,536 characters

_PROPOSAL_ADVICE = (
    "If your machine renders differently, download `proposal.zip`, which holds this render, "
    f"and run: `{BLESS_A_PROPOSAL}`"
)
_MARKS = {Outcome.ERROR: "💥", Outcome.FAIL: "❌", Outcome.INCONCLUSIVE: "⚠️", Outcome.PASS: "✅"}
_OUR_HEADING = re.compile(rb"## \S+ framegate: ")
_TOKEN = re.compile(r"(?P<code>`[^`]+`[,.;:]?)(?!\S)|\S+")
_HARMLESS = re.compile(r"\(?[+-]?(?:[^\W_]+(?:['-][^\W_]+)?|\d[\d,.-]*%?|[→…])\)?[,.;:]?")


def write_summary(path: Path, result: CheckResult) -> None:
    """Add to the file. Other programs write to GitHub's too, and their text must stay."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"\n" * (path.is_file() and file.tell() > 0) + summary(result).encode())


def earlier_summary(path: Path) -> Path | None:
    """Return the path if it is a summary of ours in a file that is not GitHub's."""
    with suppress(OSError):
        if str(path) != os.environ.get("GITHUB_STEP_SUMMARY") and path.is_file():
            return path if _OUR_HEADING.match(path.read_bytes()) else None
    return None


def summary(result: CheckResult) -> str:
    """Failures come first, and the list is cut before it outgrows a comment."""
    whole, row = result.comparison, result.run.row
    troubled = {name for c in whole.causes if c.outcome is not Outcome.PASS for name in c.scenes}
    scenes = counted(len(row.scenes) + len(row.errors), "scene")
    fence = "`" * max(3, _longest_backticks(whole.next_command) + 1)
    paragraphs = [
        f"## {_MARKS[whole.outcome]} framegate: {whole.outcome}",
        f"{len(row.scenes.keys() - troubled):,} of {scenes} passed. "
        + _inert(compared_with(result)),
        "\n".join(_within_budget(list(_items(whole)))),
        whole.next_command and f"{whole.advice}:\n\n{fence}sh\n{whole.next_command}\n{fence}",
        _PROPOSAL_ADVICE if result.proposal else "",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _items(whole: Comparison) -> Iterator[str]:
    for cause in whole.causes:
        where = f"{listed(cause.scenes)}: " if cause.scenes else ""
        yield f"- {_MARKS[cause.outcome]} {_inert(where + cause.detail)}"
        yield from (f"  - {_inert(line)}" for line in particulars(whole, cause, cause.scenes))
    for title, lines in other_movement(whole, verbose=False):
        yield f"- {title}"
        yield from (f"  - {_inert(line)}" for line in lines)
    yield from (f"- Note: {_inert(caveat)}" for caveat in whole.caveats)


def _within_budget(lines: list[str]) -> list[str]:
    spent = 0
    for position, line in enumerate(lines):
        spent += len(line.encode()) + 1
        if spent > MAX_LIST_BYTES:
            return [*lines[:position], *(f"- {more}" for more in untold(lines, position, None))]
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
