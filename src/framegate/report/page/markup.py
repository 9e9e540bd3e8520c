"""The page's static HTML: all that a reader without scripts needs to learn what failed.

Users' text enters the page only through `text` and `data_block`.
"""

from collections import Counter
from html import escape

import msgspec

from framegate.model.wording import counted, untold
from framegate.report.page.view import LeverView, Remark, Review, SceneView, Trials
from framegate.report.text import printable

_LONGEST_TEXT = 6000
_MOST_REMARKS, _MOST_TRIALS = 40, 300


def _tamed(words: str) -> str:
    """Keep both ends of a long text, since a renderer's output ends with its error."""
    if len(words) > _LONGEST_TEXT:
        half = _LONGEST_TEXT // 2
        words = (
            f"{words[:half]}\n… {len(words) - 2 * half:,} characters left out …\n{words[-half:]}"
        )
    return printable(words)


def text(words: str) -> str:
    return escape(_tamed(words))


def _tamed_throughout(value: object) -> object:
    match value:
        case str():
            return _tamed(value)
        case list() | tuple():
            return [_tamed_throughout(item) for item in value]
        case dict():
            return {_tamed(key): _tamed_throughout(item) for key, item in value.items()}
    return value


def data_block(name: str, value: object) -> bytes:
    """Embed JSON. Without any `<`, no text in it can end the element or open a comment."""
    plain = _tamed_throughout(msgspec.to_builtins(value, builtin_types=[bytes]))
    json = msgspec.json.encode(plain).replace(b"<", b"\\u003c")
    return b'<script type="application/json" id="%s">%s</script>\n' % (name.encode(), json)


def remark_list(remarks: list[Remark]) -> str:
    if len(remarks) > _MOST_REMARKS:
        remarks = [*remarks[:_MOST_REMARKS], Remark("note", f"{len(remarks) - _MOST_REMARKS} more")]
    items = "".join(
        f'<li class="{remark.tone}"><strong>{text(remark.title)}</strong> '
        f"<span>{text(remark.detail)}</span></li>\n"
        for remark in remarks
    )
    return f'<ul class="remarks">\n{items}</ul>\n' if items else ""


def verdict(review: Review) -> str:
    context = "".join(f"<li>{text(fact)}</li>" for fact in review.context if fact)
    status = "" if review.label else f" · exit status {review.outcome.exit_status}"
    return (
        f'<section id="verdict" class="{review.outcome}">\n'
        f'<p class="outcome"><span class="badge">{review.label or review.outcome}</span>'
        f"<span>framegate {review.verb}{status}</span></p>\n"
        f"<h1>{text(review.headline)}</h1>\n"
        f'<ul class="facts">{context}</ul>\n'
        f"{remark_list(review.remarks)}{_command(review)}</section>\n"
    )


def _command(review: Review) -> str:
    line = f"<span>{text(review.advice)}</span> <code>{text(review.command)}</code>"
    return f'<p class="command">{line}</p>' if review.command else ""


def scenes_heading(review: Review) -> str:
    counts = Counter((scene.outcome, scene.label or scene.outcome) for scene in review.scenes)
    tally = "".join(
        f'<li class="{outcome}">{count:,} {label}</li>'
        for (outcome, label), count in counts.items()
    )
    title = "The scenes without a lever" if review.verb == "exam" else "Scenes"
    hidden = " hidden" if len(review.scenes) < 2 else ""
    return f'<div class="heading"{hidden}><h2>{title}</h2><ul class="tally">{tally}</ul></div>\n'


def scene_card(number: int, scene: SceneView, *, opened: bool) -> str:
    tag = '<span class="badge blessed">newly blessed</span> ' if scene.blessed_anew else ""
    return (
        f'<details class="scene {scene.outcome}" id="scene-{number}"{" open" if opened else ""}>'
        f'<summary><span class="badge">{scene.label or scene.outcome}</span> '
        f"<h3>{text(scene.name)}</h3> "
        f'{tag}<span class="gist">{text(scene.gist)}</span> '
        f'<span class="format">{text(scene.format)}</span></summary>\n'
        f'<div class="body">{remark_list(scene.remarks)}</div></details>\n'
    )


def lever_row(lever: LeverView) -> str:
    told = filter(None, [lever.advice, *lever.smallest])
    advice = "".join(f'<p class="advice">{text(each)}</p>' for each in told)
    trials = "".join(
        _trials(each, opened=each.tone == lever.tone == "fail") for each in lever.trials
    )
    return (
        f'<tr><td><span class="badge {lever.tone}">{lever.outcome}</span></td>'
        f'<th scope="row"><code>{text(lever.name)}</code><small>{text(lever.what)}</small></th>'
        f"<td>{advice}{trials}</td></tr>\n"
    )


def _trials(trials: Trials, *, opened: bool) -> str:
    items = [
        f"<li><strong>{text(scene)}</strong> <span>{text(evidence)}</span></li>"
        for scene, evidence in list(trials.evidence.items())[:_MOST_TRIALS]
    ]
    more = "".join(f"<p>{line}</p>" for line in untold(trials.evidence, _MOST_TRIALS))
    return (
        f'<details class="trials {trials.tone}"{" open" if opened else ""}><summary>'
        f"{trials.outcome.capitalize()} in {counted(len(trials.evidence), 'scene')}</summary>"
        f'<ul tabindex="0">{"".join(items)}</ul>{more}</details>'
    )


def exam_table(rows: str) -> str:
    headings = "".join(f'<th scope="col">{each}</th>' for each in ("Outcome", "Lever", "Scenes"))
    return (
        '<section id="exam"><div class="heading"><h2>Levers</h2><p class="muted">'
        "Each lever breaks the scenes on purpose, to show that the checks notice.</p></div>\n"
        f'<div class="card"><table><thead><tr>{headings}</tr></thead>\n'
        f"<tbody>{rows}</tbody></table></div></section>\n"
    )
