"""A scene's metrics in plain words, with their verdicts and limits."""

from framegate.model.comparison import MetricComparison
from framegate.model.row import Cell, Declaration, LimitCheck
from framegate.model.wording import bounds, percent, why_withheld
from framegate.report.page.view import ReadingView, Term, Tone
from framegate.report.text import BETTER, FAMILY_NAMES, number

_VERDICT_TONES: dict[str | None, Tone] = {
    "regression": "fail",
    "unexpected_movement": "fail",
    "contrary": "fail",
    "unstable": "inconclusive",
    "improvement": "pass",
    "as_declared": "pass",
}
_PLAINLY: dict[str | None, str] = {
    "gated": "not judged",
    "unavailable": "not measured",
    "unstable": "no clear direction",
    "as_declared": "as predicted",
    "contrary": "against the prediction",
}


def words(identifier: str | None) -> str:
    return _PLAINLY.get(identifier) or (identifier or "").replace("_", " ")


def terms_of(declarations: dict[str, Declaration]) -> dict[str, Term]:
    """In the order of their families, which the table of metrics follows."""
    ordered = sorted(declarations.items(), key=lambda item: item[1].family)
    return {name: _term(declaration) for name, declaration in ordered}


def _term(declared: Declaration) -> Term:
    family = FAMILY_NAMES.get(declared.family, "Other")
    optimum = BETTER[declared.optimum.expect] if declared.optimum.kind == "one_sided" else ""
    return Term(family, declared.sentence, declared.unit, optimum)


def reading_of(
    metric: str, cell: Cell, limit: LimitCheck | None, compared: MetricComparison | None
) -> ReadingView:
    tone, verdict = _judge(cell, limit, compared)
    reading = ReadingView(metric, number(cell.value), tone, verdict)
    reading.limit = bounds(limit) if limit else ""
    reading.detail = cell.detail or why_withheld(cell.gate)
    if compared:
        reading.before = number(compared.before)
        if compared.judged and compared.relative_delta and not isinstance(compared.before, bool):
            reading.change = percent(compared.relative_delta)
        reading.detail = (
            reading.detail
            or compared.detail
            or words(compared.refusal)
            or why_withheld(compared.gate)
        )
    return reading


def _judge(
    cell: Cell, limit: LimitCheck | None, compared: MetricComparison | None
) -> tuple[Tone, str]:
    """Name the gravest thing that is true of a reading."""
    if limit and limit.state == "broken":
        return "fail", "limit broken"
    if cell.value is False:
        return "fail", "failed"
    if cell.state != "measured":
        needed = limit or (compared and compared.coverage == "lost")
        return "inconclusive" if needed else "note", words(cell.state)
    if compared and compared.verdict:
        return _VERDICT_TONES.get(compared.verdict, "note"), words(compared.verdict)
    if compared:
        return "note", "not compared"
    return ("pass", "limit kept") if limit else ("note", "")
