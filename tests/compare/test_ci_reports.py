import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from row_factory import ENCODE, blessed, document, edited, fault, mismatched, redrawn, values

from framegate.commands.check import judged
from framegate.ledger.codec import row_from
from framegate.model.results import RunResult
from framegate.report.ci import junit, summary

SCENES = ["blessed", "changed", "fine", "moved", "worse"]
MIXED = (
    redrawn("blessed")
    | blessed("rounder", "blessed")
    | mismatched("changed")
    | {"scenes/moved/provenance/environment/encode_side/isa": "neon"}
    | values("worse", edge_error=3.0)
    | {"errors/crashed": "exit status 1"}
)
UNBLESSED = {"scenes/logo/provenance/golden": {"state": "gated", "detail": "nothing is blessed"}}
UNGATED = {"scenes/logo/provenance/golden": {"state": "gated", "accepted": True}}
MARKUP = "<b>&amp; ]]> *a* _b_ [c](d) ![e](f) `g ``h`` ```\n# i | \\` \x00\x1b\uffff"


def checked(edits, scenes=("logo",), *, baseline=True):
    before = document(scenes)
    after = row_from(edited(before, edits))
    return judged(RunResult(after, {}, Path()), "row.json", row_from(before) if baseline else None)


def endings(result):
    cases = ElementTree.fromstring(junit(result)).iter("testcase")
    return {case.get("name"): [(end.tag, end.get("type")) for end in case] for case in cases}


def test_junit_gives_each_scene_its_own_ending():
    result = checked(MIXED, SCENES)
    assert endings(result) == {
        "blessed": [("system-out", None)],
        "changed": [("failure", "fail")],
        "fine": [],
        "moved": [("failure", "inconclusive")],
        "worse": [("failure", "fail")],
        "crashed": [("error", "error")],
    }
    suite = ElementTree.fromstring(junit(result)).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["6", "3", "1"]
    assert "2 → 3 (+50%)" in suite.find("testcase[@name='worse']/failure").text


@pytest.mark.parametrize(
    "edits", [UNBLESSED, fault(), {"scenes/logo/limits/x": {"state": "unmeasured", "value": None}}]
)
@pytest.mark.parametrize("baseline", [True, False])
def test_a_scene_that_does_not_pass_by_itself_is_never_green(edits, baseline):
    result = checked(edits, baseline=baseline)
    assert endings(result) == {"logo": [("failure", result.outcome)]}
    assert "0 of 1 scene passed" in summary(result)


def test_an_outcome_that_no_scene_explains_gets_a_case_of_its_own():
    result = checked(UNGATED, baseline=False)
    assert endings(result)["(the check)"] == [("failure", "inconclusive")]


def test_the_summary_of_an_unblessed_scene_ends_with_the_bless():
    text = summary(checked(UNBLESSED, baseline=False))
    assert text.endswith("framegate bless --reason 'why it changed' logo\n```\n")


def test_the_summary_puts_the_worst_first():
    text = summary(checked(MIXED, SCENES))
    assert text.startswith("## 💥 framegate: error\n\n2 of 6 scenes passed.")
    order = [text.index(word) for word in ("crashed", "(+50%)", "neon", "rounder")]
    assert order == sorted(order)


def test_the_summary_fits_a_comment_however_much_fails():
    scenes = [f"{'long ' * 12}{number}" for number in range(600)]
    edits = {k: v for name in scenes for k, v in fault(name * 3, scene=name).items()}
    text = summary(checked(edits, scenes))
    assert len(text.encode()) < 65_536
    assert re.search(r"- … and [\d,]+ more\n", text)


@given(st.text("`*_[]()<>&\\!#|~@:/. a\n\x1b", min_size=1))
@example(MARKUP)
def test_names_and_reasons_stay_text(text):
    name = text.replace("/", "")
    edits = mismatched(name) | redrawn("other") | blessed(text, "other")
    result = checked(edits | {f"{ENCODE}/isa": text}, [name, "other"])
    assert len(endings(result)) == 2
    blocks = MarkdownIt().enable("strikethrough").parse(summary(result))
    inline = [child for block in blocks for child in block.children or []]
    assert {child.type for child in inline} <= {"text", "code_inline"}
    assert [block.tag for block in blocks if block.type in ("heading_open", "fence")] == [
        "h2",
        "code",
    ]
    assert "html_block" not in {block.type for block in blocks}


def test_a_reason_mentions_nobody_and_links_nowhere():
    text = summary(checked(redrawn() | blessed("ask @team about #12, see www.example.com")))
    assert "ask `@team` about `#12`, see `www.example.com`" in text


def test_the_summary_keeps_the_comparisons_next_command():
    assert "framegate check --against aaaa" in summary(checked({f"{ENCODE}/isa": "neon"}))


@pytest.mark.parametrize(
    ("edits", "advice"),
    [
        (UNBLESSED, "with your own reason"),
        (
            {"scenes/logo/limits/ssim": {"state": "unmeasured", "value": None}},
            "A bless cannot accept this",
        ),
    ],
)
def test_an_undecided_check_says_what_to_do(edits, advice):
    assert advice in summary(checked(edits, baseline=False)).split("\n\n")[-2]
