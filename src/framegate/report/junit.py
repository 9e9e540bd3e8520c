"""A check as JUnit XML: one test case a scene."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from framegate.compare.check import explained
from framegate.compare.text import particulars
from framegate.model.comparison import Cause, Comparison
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult
from framegate.model.wording import one_line

# CI systems show a skipped test as green, so an inconclusive scene is a failure of its own type.
_TAGS = {Outcome.ERROR: "error", Outcome.FAIL: "failure", Outcome.INCONCLUSIVE: "failure"}
_WHOLE_CHECK = "(comparison)"
_LONGEST = 2000


def junit(result: CheckResult) -> str:
    row, whole = result.run.row, explained(result)
    causes: dict[str, list[Cause]] = {name: [] for name in row.scenes}
    for cause in whole.causes:
        for name in cause.scenes or [_WHOLE_CHECK]:
            causes.setdefault(name, []).append(cause)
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


def _case(name: str, causes: list[Cause], whole: Comparison, seconds: float) -> Element:
    """`causes` are worst first."""
    case = Element(
        "testcase", classname="framegate", name=one_line(name, _LONGEST), time=f"{seconds:.3f}"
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
