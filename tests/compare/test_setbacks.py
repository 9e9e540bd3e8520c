"""History in the order of commits, and what it says got worse."""

import csv
import io

import pytest
from git_repository import Repository
from ledger_support import BAD, GOOD, back_filled, file_at
from row_factory import ENCODE, fault, mismatched, values
from support import cli

from framegate.compare.history import history
from framegate.report.setbacks import history_headline


def states(root):
    return [(each.state, each.mended_in) for each in history(root).setbacks]


def test_a_row_that_was_filed_late_does_not_make_a_regression_look_mended(tmp_path):
    start, tidy, _, shrink, _ = (sha[:7] for sha in back_filled(tmp_path))
    table = cli("history", "logo", "--metric", "edge_error", "--csv", cwd=tmp_path).out
    lines = [(line["commit"][:7], line["verdict"]) for line in csv.DictReader(io.StringIO(table))]
    assert lines == [(start, ""), (tidy, "unchanged"), (shrink, "regression")]
    said = cli("history", cwd=tmp_path).out
    assert said.startswith(f"logo got worse at {shrink}.")
    assert "crf 20 → 34. No later row shows it mended." in said
    assert "edge_error: 2 → 5 (+150%)" in said
    assert f"framegate bisect --metric edge_error {tidy} {shrink} logo" in said
    assert cli("compare", cwd=tmp_path).status == 1


@pytest.mark.parametrize(
    ("edits", "state"),
    [
        (GOOD, "mended"),
        (values(edge_error=3.0), "standing"),
        (GOOD | {f"{ENCODE}/isa": "neon"}, "unknown"),
    ],
)
def test_a_regression_is_mended_only_by_a_comparable_value_as_good_as_before(
    tmp_path, edits, state
):
    later = file_at(tmp_path, back_filled(tmp_path)[4], 4, edits)
    assert states(tmp_path) == [(state, later.name if state == "mended" else None)]


def test_a_failure_is_told_once_at_the_row_where_it_began(tmp_path):
    steps = [{}, mismatched(), mismatched() | fault(), fault()]
    rows = [file_at(tmp_path, f"{day:07}", day, each).name for day, each in enumerate(steps, 1)]
    told = [(each.row, each.state, each.mended_in) for each in history(tmp_path).setbacks]
    assert told == [(rows[2], "standing", None), (rows[1], "mended", rows[3])]


def test_a_failure_is_not_mended_by_a_row_that_has_no_golden(tmp_path):
    unjudged = {"scenes/logo/provenance/golden": {"state": "gated"}}
    for day, edits in enumerate([{}, mismatched(), unjudged], 1):
        file_at(tmp_path, f"{day:07}", day, edits)
    assert states(tmp_path) == [("standing", None)]


def test_a_row_of_a_commit_that_git_lacks_goes_by_its_time_and_is_mentioned(tmp_path):
    commits = back_filled(tmp_path)
    squashed = file_at(tmp_path, "f" * 40, 2, BAD).name
    found = history(tmp_path)
    assert (found.rows[-1], found.unplaced) == (squashed, [squashed])
    assert commits[0][:7] in found.rows[0]


def test_a_row_from_a_branch_without_the_regression_does_not_mend_it(tmp_path):
    commits, repository = back_filled(tmp_path), Repository(tmp_path)
    repository.git("checkout", "-b", "side", commits[1])
    repository.git("commit", "--allow-empty", "-m", "Beside")
    file_at(tmp_path, repository.git("rev-parse", "HEAD"), 4, GOOD)
    repository.git("checkout", "main")
    repository.git("merge", "--no-edit", "side")
    file_at(tmp_path, repository.git("rev-parse", "HEAD"), 5, BAD)
    assert {state for state, _ in states(tmp_path)} == {"standing"}


def test_a_metric_without_a_better_direction_is_not_called_sound(tmp_path):
    back_filled(tmp_path)
    assert history_headline(history(tmp_path, metrics=["bytes"])).startswith("Nothing was judged")
    assert history_headline(history(tmp_path, metrics=["flicker"])) == "Nothing got worse in 3 rows"
