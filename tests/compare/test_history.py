import csv
import io

import pytest
from rich.console import Console
from row_factory import ENCODE, blessed, document, edited, redrawn, unmeasured, values

from framegate.compare.history import history
from framegate.errors import FramegateError
from framegate.ledger.codec import row_from
from framegate.ledger.store import file_row
from framegate.report.history import history_csv, history_table


def file_steps(root, steps, scene="logo"):
    """File a row a day, each with one more set of edits than the row before."""
    current = document([scene])
    for day, edits in enumerate(steps, 1):
        stamp = {"generated_at": f"2030-01-{day:02}", "provenance/git/sha": f"{day:07}"}
        current = edited(current, edits | stamp)
        file_row(root, row_from(current))
    return root


def rendered(found):
    console = Console(file=io.StringIO(), width=80)
    console.print(history_table(found))
    return console.file.getvalue()


@pytest.fixture
def ledger(tmp_path):
    steps = [
        {},
        values(edge_error=3.0),
        {f"{ENCODE}/isa": "neon"},
        redrawn() | blessed("rounder") | values(edge_error=9.0),
        {"scenes/logo/provenance/fps": 30},
    ]
    return file_steps(tmp_path, steps)


def test_a_line_breaks_wherever_compare_would_not_judge(ledger):
    lines = history(ledger).scenes["logo"]
    assert [(p.value, p.comparable_with_previous, p.why_not) for p in lines["edge_error"]] == [
        (2.0, False, None),
        (3.0, True, None),
        (3.0, False, "the CPU's instruction set changed from v3 to neon"),
        (9.0, False, "the picture changed"),
        (9.0, False, "the frame rate changed from 24 to 30"),
    ]
    joined = [point.comparable_with_previous for point in lines["edge_width"]]
    assert joined == [False, True, True, True, False]
    assert [point.blessed for point in lines["bytes"]] == [None, None, None, "rounder", None]


def test_a_gap_breaks_the_line_and_keeps_the_bless_that_fell_in_it(tmp_path):
    back = values(edge_error=1.0) | {"scenes/logo/metrics/edge_error/state": "measured"}
    file_steps(tmp_path, [{}, unmeasured("edge_error") | blessed("flat"), back])
    _, last = history(tmp_path).scenes["logo"]["edge_error"]
    assert (last.why_not, last.blessed) == ("the row before did not measure it", "flat")


def test_a_row_of_other_scenes_does_not_break_a_line(tmp_path):
    file_steps(tmp_path, [{}, {}])
    file_row(tmp_path, row_from(document(["intro"], time="2030-01-01T18:00:00Z")))
    found = history(tmp_path, ["logo"], ["bytes"])
    assert {scene: list(lines) for scene, lines in found.scenes.items()} == {"logo": ["bytes"]}
    assert found.scenes["logo"]["bytes"][1].comparable_with_previous


def test_an_unknown_name_is_an_error_that_names_the_nearest(ledger):
    with pytest.raises(FramegateError, match='Did you mean "logo"'):
        history(ledger, ["lgo"])
    with pytest.raises(FramegateError, match='Did you mean "flicker"'):
        history(ledger, metrics=["flickr"])


def test_the_table_shows_breaks_blesses_and_bad_files(ledger):
    (ledger / "ledger/broken.json").write_text("{")
    text = rendered(history(ledger))
    assert "▁▂┊▂┊█┊█" in text
    assert text.count("blessed: rounder") == text.count("instruction set") == 1
    assert "Left out broken.json" in text


def test_an_empty_ledger_says_what_to_do(tmp_path):
    assert "framegate run" in rendered(history(tmp_path))


def test_names_and_reasons_stay_text_in_the_table_and_the_csv(tmp_path):
    name, reason = "=SUM([bold]A1)", ' @cmd,"x"\x1b[2J\r[/]'
    file_steps(tmp_path, [{}, blessed(reason, name) | values(name, bytes=-5)], name)
    found = history(tmp_path, metrics=["bytes"])
    assert name in rendered(found)
    assert r"\x1b[2J\r[/]" in rendered(found)
    _, last = csv.DictReader(io.StringIO(history_csv(found)))
    assert (last["scene"], last["value"]) == (f"'{name}", "-5")
    assert last["blessed"] == r"""' @cmd,"x"\x1b[2J\r[/]"""


def test_a_new_version_of_a_metric_breaks_its_line_alone(tmp_path):
    file_steps(tmp_path, [{}, {"metric_declarations/metrics/bytes/version": 2}])
    lines = history(tmp_path).scenes["logo"]
    breaks = {metric: points[1].why_not for metric, points in lines.items() if points[1].why_not}
    assert breaks == {"bytes": "the rows define the metric with a different version"}


def test_the_last_rows_alone_can_be_asked_for(ledger):
    assert history(ledger, last=2).rows == history(ledger).rows[-2:]
