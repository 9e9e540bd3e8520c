import pytest
from row_factory import (
    ARGV_40,
    ENCODE,
    RENDER,
    blessed,
    document,
    edited,
    mismatched,
    redrawn,
    unmeasured,
    values,
)

from framegate.compare import compare, format_comparison

BASE = edited(document(), {f"{ENCODE}/settings": {"crf": 23, "subme": 7, "keyint_min": 24}})
SCENE = "scenes/logo/provenance"
RESIZED = {f"{SCENE}/resolution": [128, 96]}
IGNORING = {f"{SCENE}/ignore": [[0, 0, 8, 8]]}


@pytest.mark.parametrize(
    "change",
    [
        values(edge_error=9.0),
        RESIZED | {f"{ENCODE}/encoder_threads": 3},
        {f"{SCENE}/n_frames": 24, f"{SCENE}/scene_contract_sha256": "other"},
        {f"{SCENE}/fps": 30, f"{ENCODE}/settings/keyint_min": 25},
        {f"{RENDER}/chromium_build": "2"},
        unmeasured("edge_error"),
    ],
)
def test_a_scene_changed_on_purpose_passes_and_is_listed_with_its_reason(change):
    assert compare(BASE, edited(BASE, redrawn() | change)).outcome == "inconclusive"
    comparison = compare(BASE, edited(BASE, redrawn() | change | blessed("bigger logo")))
    assert (comparison.outcome, comparison.scenes["logo"].blessed_again) == ("pass", "bigger logo")
    assert "logo: blessed: bigger logo" in format_comparison(comparison)


@pytest.mark.parametrize("also", [{}, {f"{SCENE}/scene_contract_sha256": "other"}])
def test_a_bless_of_the_same_pixels_does_not_hide_a_worse_encode(also):
    comparison = compare(BASE, edited(BASE, blessed() | also | values(edge_error=9.0)))
    assert comparison.outcome == "fail"


@pytest.mark.parametrize(
    "change",
    [
        {f"{ENCODE}/x264_argv": ARGV_40},
        {f"{ENCODE}/encoder_threads": 3},
        {f"{ENCODE}/settings/subme": 0},
        RESIZED | {f"{ENCODE}/settings/crf": 40},
        RESIZED | {f"{ENCODE}/x264_sei": "core 1"},
        {f"{SCENE}/masks/edge/threshold": 10},
        {f"{SCENE}/tolerances/flat": 9},
        {"metric_declarations/metrics/edge_width/version": 2},
        unmeasured("edge_error", "gated"),
        {"tool": "other"},
    ],
)
def test_a_bless_does_not_excuse_what_it_did_not_cause(change):
    assert compare(BASE, edited(BASE, redrawn() | blessed() | change)).outcome == "inconclusive"


def test_a_bless_excuses_only_its_own_scene():
    before = document(["logo", "intro"])
    comparison = compare(before, edited(before, redrawn() | blessed() | redrawn("intro")))
    outcomes = {name: scene.outcome for name, scene in comparison.scenes.items()}
    assert outcomes == {"logo": "pass", "intro": "inconclusive"}


def test_a_new_record_that_the_render_does_not_match_is_no_bless():
    comparison = compare(BASE, edited(BASE, mismatched() | blessed()))
    assert (comparison.outcome, comparison.scenes["logo"].blessed_again) == ("fail", None)


def test_a_change_inside_an_ignored_region_passes_and_says_what_was_not_judged():
    before = edited(BASE, IGNORING)
    comparison = compare(before, edited(before, redrawn() | values(edge_error=9.0)))
    assert comparison.outcome == "pass"
    assert "only ignored regions changed" in format_comparison(comparison)


def test_an_ignored_region_does_not_hide_a_raised_crf():
    before = edited(BASE, IGNORING)
    comparison = compare(before, edited(before, redrawn() | {f"{ENCODE}/settings/crf": 40}))
    assert comparison.outcome == "inconclusive"
    assert "crf 23 → 40" in format_comparison(comparison)


def test_a_golden_without_a_record_is_no_bless():
    after = edited(BASE, redrawn() | {f"{SCENE}/golden/record_sha256": None})
    assert compare(BASE, after).outcome == "inconclusive"
