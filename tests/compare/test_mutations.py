import pytest
from row_factory import (
    ARGV_40,
    ENCODE,
    REMOVE,
    document,
    edited,
    fault,
    mismatched,
    redrawn,
    unmeasured,
    values,
)

from framegate.compare import ComparisonError, compare

BASE = document(["logo", "still"])
STREAM = "scenes/logo/provenance/video_sha256"
WORSE = values(edge_error=9.0, fidelity=30.0, flicker=0.05, bytes=2000)
HIGH_CRF = {"mutation": "high_crf", f"{ENCODE}/x264_argv": ARGV_40, STREAM: "smaller"} | WORSE
BLUR = {"mutation": "blur"} | mismatched() | values(edge_width=4.0, ssim=0.5, bytes=4000)
ARGV_51 = [word.replace("40", "51") for word in ARGV_40]


def pulled(lever, edits, both=None):
    before = edited(BASE, both or {})
    return compare(before, edited(before, edits), mutation=lever)


def verdicts(comparison):
    return {name: metric.verdict for name, metric in comparison.scenes["logo"].metrics.items()}


def criterion(lever, **fields):
    return {f"levers/{lever}/criterion": fields}


def test_three_families_in_one_scene_catch_a_lever():
    comparison = pulled("blur", BLUR)
    assert (comparison.outcome, comparison.criterion_met_on) == ("pass", ["logo"])
    assert [scene.outcome for scene in comparison.scenes.values()] == ["pass", "fail"]
    assert comparison.scenes["logo"].witnesses == ["bytes", "edge_width", "ssim"]
    assert [scene.applied for scene in comparison.scenes.values()] == [True, False]
    assert (verdicts(comparison)["colours"], verdicts(comparison)["flicker"]) == (
        "did_not_move",
        "gated",
    )


def test_three_witnesses_from_two_families_are_not_enough():
    assert pulled("high_crf", HIGH_CRF).outcome == "pass"
    comparison = pulled("high_crf", HIGH_CRF | values(bytes=6000))
    assert (comparison.outcome, verdicts(comparison)["bytes"]) == ("fail", "contrary")
    assert len(comparison.scenes["logo"].witnesses) == 3


def test_a_metric_that_does_not_count_is_no_witness():
    assert pulled("blur", BLUR | values(edge_width=2.5, colours=99.0)).outcome == "fail"


def test_an_unstable_metric_is_no_witness():
    comparison = pulled("high_crf", HIGH_CRF | {"scenes/logo/metrics/flicker/sweep/tol=3": [0, 9]})
    assert (comparison.outcome, verdicts(comparison)["flicker"]) == ("fail", "unstable")


def test_unexpected_movement_fails_in_any_scene():
    comparison = pulled("high_crf", HIGH_CRF | values("still", edge_width=2.6))
    assert (comparison.outcome, comparison.criterion_met_on) == ("fail", ["logo"])


@pytest.mark.parametrize(
    ("lever", "edits"),
    [
        ("blur", BLUR | {"scenes/logo/provenance/source_pixels_sha256": "pixels"}),
        ("blur", BLUR | {"mutation": "high_crf"}),
        ("blur", BLUR | {"mutation": None}),
        ("high_crf", HIGH_CRF | {STREAM: "packets"}),
        ("high_crf", HIGH_CRF | redrawn()),
    ],
)
def test_the_right_numbers_without_the_levers_own_trace_fail(lever, edits):
    comparison = pulled(lever, edits)
    assert (comparison.outcome, comparison.causes[0].kind) == ("fail", "lever_not_applied")
    assert comparison.criterion_met_on == []


@pytest.mark.parametrize(
    ("edits", "both"),
    [
        ({f"{ENCODE}/x264_argv": ARGV_51}, {}),
        ({f"{ENCODE}/isa": "neon"}, {}),
        ({}, {f"{ENCODE}/x264_argv": ["-preset", "slow", "-crf", "23", "-threads", "1"]}),
    ],
)
def test_exactly_the_declared_change_is_exempt(edits, both):
    comparison = pulled("high_crf", HIGH_CRF | edits, both)
    assert (comparison.outcome, len(comparison.environment_refusals)) == ("fail", 1)


def test_a_lever_must_be_caught_in_all_the_scenes_that_it_names():
    for scenes, outcome in ((["logo"], "pass"), (["logo", "still"], "fail"), (["gone"], "fail")):
        assert pulled("blur", BLUR, {"levers/blur/scenes": scenes}).outcome == outcome


def test_a_prediction_edited_to_fit_the_result_is_refused():
    fitted = {"metric_declarations/metrics/bytes/under_mutation/blur/expect": "increase"}
    comparison = pulled("blur", BLUR | values(bytes=6000) | fitted)
    assert comparison.scenes["logo"].metrics["bytes"].refusal == "declaration_changed"
    assert comparison.outcome == "fail"


def test_a_criterion_lowered_to_fit_the_result_is_refused():
    comparison = pulled("blur", BLUR | criterion("blur", kind="families", families=1))
    assert comparison.outcome == "inconclusive"


def test_a_baseline_from_before_the_lever_was_declared_serves_with_a_caveat():
    older = edited(BASE, {"levers/blur": REMOVE, "mutations": ["high_crf"]})
    for declarations in older["metric_declarations"].values():
        for declaration in declarations.values():
            del declaration["under_mutation"]["blur"]
    comparison = compare(older, edited(BASE, BLUR), mutation="blur")
    assert (comparison.outcome, len(comparison.caveats)) == ("pass", 1)


def test_every_prediction_means_every_counting_one():
    every = criterion("high_crf", kind="every_prediction")
    assert pulled("high_crf", HIGH_CRF, every).outcome == "pass"
    assert pulled("high_crf", HIGH_CRF | values(fidelity=40.0), every).outcome == "fail"
    assert pulled("high_crf", HIGH_CRF | unmeasured("fidelity"), every).outcome == "fail"


def test_a_fault_catches_a_lever_although_it_gates_the_encode_side():
    by_fault = criterion("high_crf", kind="finding", finding="frame_missing")
    edits = HIGH_CRF | unmeasured("edge_error", "gated")
    comparison = pulled("high_crf", edits | fault(), by_fault)
    assert (comparison.outcome, comparison.scenes["logo"].witnesses) == ("pass", ["frame_missing"])
    assert pulled("high_crf", edits | fault("late_start"), by_fault).outcome == "fail"
    assert pulled("high_crf", edits | fault(accepted=True), by_fault).outcome == "fail"
    assert pulled("high_crf", edits, by_fault | fault()).outcome == "fail"


def test_a_lever_without_predictions_is_caught_by_a_check_that_it_makes_fail():
    by_check = criterion("blur", kind="check_fails")
    shorter = {"scenes/logo/provenance/n_frames": 6}
    assert pulled("blur", BLUR, by_check).scenes["logo"].witnesses == ["golden_identity"]
    assert pulled("blur", BLUR | shorter, by_check).outcome == "pass"
    unseen = {"mutation": "blur"} | redrawn()
    assert pulled("blur", unseen, by_check).outcome == "fail"
    assert pulled("blur", unseen, by_check | fault()).outcome == "fail"
    broken = {"scenes/logo/limits/bytes": {"state": "broken", "value": 5000, "max": 1}}
    assert pulled("blur", unseen, by_check | broken).outcome == "fail"


def test_rows_of_an_bench_need_no_mark_and_exempt_only_crf_40():
    foreign = {"tool": "an.bench", "levers": REMOVE, STREAM: None}
    edits = HIGH_CRF | {"mutation": None, STREAM: None}
    assert pulled("high_crf", edits, foreign).criterion_met_on == ["logo"]
    assert pulled("high_crf", edits | {f"{ENCODE}/x264_argv": ARGV_51}, foreign).outcome == "fail"
    assert pulled("high_crf", WORSE, foreign).causes[0].kind == "lever_not_applied"
    assert pulled("blur", BLUR | {"mutation": None}, foreign).outcome == "pass"


def test_an_undeclared_lever_is_an_error_that_names_the_nearest():
    with pytest.raises(ComparisonError, match='Did you mean "high_crf"'):
        pulled("highcrf", HIGH_CRF)


@pytest.mark.parametrize("lever", [None, "blur"])
def test_a_mutated_row_is_no_baseline(lever):
    with pytest.raises(ComparisonError, match="no baseline"):
        compare(edited(BASE, BLUR), BASE, mutation=lever)


def test_a_row_of_another_lever_is_named_as_such():
    assert pulled("blur", HIGH_CRF).causes[0].detail.endswith("made with the lever high_crf")


def test_an_encode_lever_is_exempt_in_the_key_that_it_declares():
    planes = {"levers/high_crf/change/exempt": {"planes": "bt601 limited"}}
    edits = {"mutation": "high_crf", STREAM: "other", f"{ENCODE}/planes": "bt601 limited"} | WORSE
    assert pulled("high_crf", edits, planes).environment_refusals == []
    assert len(pulled("high_crf", edits).environment_refusals) == 1


def test_a_render_lever_is_exempt_from_nothing():
    foreign = {"tool": "an.bench", "levers": REMOVE}
    comparison = pulled("blur", BLUR | {f"{ENCODE}/x264_argv": ARGV_40}, foreign)
    assert (comparison.outcome, len(comparison.environment_refusals)) == ("fail", 1)


def test_the_side_of_a_lever_is_the_declared_one_whatever_its_name():
    assert not pulled("blur", BLUR, {"levers/blur/side": "encode"}).scenes["logo"].applied


def test_a_metric_without_a_prediction_has_no_verdict_on_the_lever():
    silent = {"metric_declarations/metrics/colours/under_mutation": {}}
    assert verdicts(pulled("blur", BLUR, silent))["colours"] == "no_prediction"


def test_a_fault_in_a_row_of_another_tool_catches_nothing():
    by_fault = criterion("blur", kind="finding", finding="frame_missing")
    assert pulled("blur", BLUR | fault() | {"tool": "other"}, by_fault).outcome == "inconclusive"


def test_a_first_row_whose_encoder_arguments_are_no_list_is_refused():
    before = edited(document(), {f"{ENCODE}/x264_argv": 23})
    after = edited(document(), {"mutation": "high_crf", f"{ENCODE}/x264_argv": ARGV_40})
    [refusal] = compare(before, after, mutation="high_crf").environment_refusals
    assert refusal.before == 23
