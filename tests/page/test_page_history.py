"""The history page and a check's History tab, in Chromium."""

import pytest
from ledger_support import BAD, back_filled
from row_factory import document, edited, values

from framegate.compare.history import history
from framegate.ledger.codec import load_row, row_from
from framegate.model.results import RunResult

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_leads_with_what_got_worse_and_keeps_scenes_that_are_gone(show, tmp_path, width):
    shrink = back_filled(tmp_path / "film")[3][:7]
    page = show(history(tmp_path / "film"), viewport={"width": width, "height": 700})
    expect(page).to_have_title(f"WORSE · logo got worse at {shrink}")
    lead = page.locator("#verdict")
    for words in ('"Shrink the <b>file</b>"', "crf 20 → 34", "framegate bisect"):
        expect(lead).to_contain_text(words)
    expect(lead).not_to_contain_text("exit status")
    expect(page.locator("h3")).to_have_text(["logo", "intro"])
    first = page.locator(".chart").first
    expect(first).to_contain_text("edge_error")
    expect(first.locator(".worse")).to_have_count(1)
    expect(first.locator(".caption")).to_contain_text(f"5 at {shrink}")
    page.locator("#scene-1").scroll_into_view_if_needed()
    expect(page.locator("#scene-1 .remarks")).to_contain_text("Not in the newest row")
    expect(page.locator("#scene-1 .chart").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_history_tab_counts_the_whole_ledger_and_ends_with_today(show, tmp_path):
    back_filled(root := tmp_path / "film")
    run = RunResult(row_from(edited(document(), BAD | values(edge_error=7.0))), {}, root)
    page = show(run, history(root, last=2, today=run))
    page.get_by_role("tab", name="History").click()
    expect(page.locator(".history")).to_contain_text("The last 2 of the ledger's 3 rows, and today")
    expect(page.locator(".caption").first).to_contain_text("7 at today")


def test_a_run_that_was_just_filed_is_plotted_once(tmp_path):
    back_filled(tmp_path)
    path = min((tmp_path / "ledger").iterdir())
    run = RunResult(load_row(path), {}, tmp_path, path)
    assert history(tmp_path, today=run).rows == history(tmp_path).rows
