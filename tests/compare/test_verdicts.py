import msgspec
import pytest
from row_factory import (
    ARGV,
    ARGV_40,
    ENCODE,
    REMOVE,
    RENDER,
    document,
    edited,
    fault,
    mismatched,
    redrawn,
    row,
    unmeasured,
    values,
)

from framegate.compare import (
    CROSS_CHECKED_FIELDS,
    ComparisonError,
    compare,
    direction_of,
    readable_sweep,
    restricted,
    sweep_verdict,
)
from framegate.model.row import Cell, Declaration

BASE = document()
CELL, DECLARED = "scenes/logo/metrics", "metric_declarations/metrics"


def against(edits, both=None):
    before = edited(BASE, both or {})
    return compare(before, edited(before, edits))


def cell(comparison, metric):
    return comparison.scenes["logo"].metrics[metric]


@pytest.mark.parametrize(
    ("metric", "value", "verdict", "outcome"),
    [
        ("edge_error", 2.000001, "regression", "fail"),
        ("edge_error", 1.0, "improvement", "pass"),
        ("edge_error", 2, "unchanged", "pass"),
        ("fidelity", 39.0, "regression", "fail"),
        ("fidelity", 41.0, "improvement", "pass"),
        ("flicker", 0.03, "regression", "fail"),
        ("bytes", 9000, "changed", "pass"),
    ],
)
def test_only_a_one_sided_metric_is_better_or_worse(metric, value, verdict, outcome):
    comparison = against(values(**{metric: value}))
    assert (cell(comparison, metric).verdict, comparison.outcome) == (verdict, outcome)


def test_a_movement_has_its_size():
    moved = cell(against(values(edge_error=2.3)), "edge_error")
    assert (moved.before, moved.after, moved.delta, moved.relative_delta) == (2.0, 2.3, 0.3, 0.15)
    from_zero = cell(against(values(edge_error=1.0), values(edge_error=0.0)), "edge_error")
    assert (from_zero.delta, from_zero.relative_delta) == (1.0, None)


def test_directions_are_exact():
    assert direction_of(1.0, 1.0 + 1e-15) == "increase"
    assert direction_of(True, False) == "decrease"
    assert direction_of(3, 3.0) == "no_change"


def test_a_changed_picture_earns_no_verdict_on_the_encoder():
    comparison = against(redrawn() | values(edge_error=0.1, fidelity=1.0, bytes=1))
    verdicts = [cell(comparison, name).verdict for name in ("edge_error", "fidelity", "bytes")]
    assert verdicts == ["gated", "gated", "changed"]
    assert comparison.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("edits", "kind"),
    [
        (mismatched(), "golden_mismatch"),
        ({"scenes/logo/tripwires/golden_identity/value": False}, "golden_mismatch"),
        ({"scenes/logo/provenance/golden/identical": False}, "golden_mismatch"),
        (fault(), "fault"),
        (
            {"scenes/logo/limits/bytes": {"state": "broken", "value": 5000, "max": 9}},
            "limit_broken",
        ),
    ],
)
def test_the_second_rows_own_failure_fails_even_when_the_rows_are_refused(edits, kind):
    for refusal in ({}, {"tool": "other"}, {"scenes/logo/provenance/fps": 30}):
        comparison = against(edits | refusal)
        assert (comparison.outcome, comparison.causes[0].kind) == ("fail", kind)


def test_an_accepted_fault_passes():
    assert against(fault(accepted=True)).outcome == "pass"


def test_a_scene_that_crashed_is_an_error_and_is_not_called_removed():
    comparison = against({"scenes/logo": REMOVE, "errors/logo": "exit status 1"})
    assert (comparison.outcome, comparison.removed_scenes) == ("error", [])


@pytest.mark.parametrize(
    ("edits", "refused"),
    [
        ({f"{ENCODE}/x264_argv": ARGV_40}, {"encode"}),
        ({f"{RENDER}/chromium_build": "2"}, {"render"}),
        ({"scenes/logo/provenance/environment/encode_side/isa": "neon"}, {"encode"}),
        ({"provenance/render_kwargs": {}}, {"render", "encode"}),
        ({"tool": "an.bench"}, {"render", "encode"}),
    ],
)
def test_an_environment_key_refuses_its_side_and_is_never_a_pass(edits, refused):
    comparison = against(edits)
    sides = {"render": cell(comparison, "edge_width"), "encode": cell(comparison, "edge_error")}
    assert {side for side in sides if sides[side].refusal == "environment_differs"} == refused
    assert (comparison.outcome, len(comparison.environment_refusals)) == ("inconclusive", 1)


@pytest.mark.parametrize("key", [f"{RENDER}/renderer_build", f"{ENCODE}/encoder_build"])
def test_an_unknown_build_does_not_even_match_itself(key):
    assert against({}, {key: "unknown"}).outcome == "inconclusive"
    assert against({}, {key: ""}).outcome == "pass"


def test_an_absent_key_is_a_caveat():
    comparison = against({f"{ENCODE}/isa": REMOVE})
    assert comparison.outcome == "pass"
    assert ["isa" in caveat for caveat in comparison.caveats] == [True]


def test_measurements_prose_and_the_users_settings_are_no_keys():
    edits = {
        "scenes/logo/provenance/masks/edge/edge_px": 1,
        "scenes/logo/provenance/wall_seconds": 7.0,
        f"{DECLARED}/edge_error/sentence": "Reworded.",
        f"{ENCODE}/settings": {"crf": 40},
    }
    assert against(edits, {f"{ENCODE}/settings": {"crf": 23}}).outcome == "pass"


def test_a_row_in_memory_equals_its_file():
    unwritten = row()
    unwritten.provenance.environment.encode_side["x264_argv"] = tuple(ARGV)
    assert compare(row(), unwritten).outcome == "pass"


@pytest.mark.parametrize(
    ("edits", "refusal"),
    [
        ({f"{CELL}/flicker": REMOVE}, "metric_absent"),
        ({f"{DECLARED}/flicker": REMOVE}, "declaration_changed"),
        ({f"{DECLARED}/flicker/version": 2}, "declaration_changed"),
        ({f"{DECLARED}/flicker/unit": "percent"}, "declaration_changed"),
        ({f"{DECLARED}/flicker/optimum/expect": "maximize"}, "declaration_changed"),
        ({f"{DECLARED}/flicker/threshold_sweep/shipped": "tol=1"}, "declaration_changed"),
        ({f"{DECLARED}/flicker/family": "D", f"{CELL}/flicker/family": "D"}, "declaration_changed"),
        *(({f"{CELL}/flicker/{key}": "X"}, "declaration_changed") for key in CROSS_CHECKED_FIELDS),
        ({f"{CELL}/flicker/under_mutation": {}}, "declaration_changed"),
        ({f"{CELL}/flicker/value": False}, "declaration_changed"),
        ({"scenes/logo/limits/flicker": {"state": "kept", "value": 0.5}}, "declaration_changed"),
        ({f"{CELL}/flicker/comparison_scope": REMOVE}, "comparison_scope_unknown"),
        ({f"{CELL}/flicker/sweep": REMOVE}, "sweep_unusable"),
        ({f"{CELL}/flicker/sweep/tol=1": [11, 10]}, "sweep_unusable"),
        ({f"{CELL}/flicker/sweep/tol=2": REMOVE}, "sweep_unusable"),
        ({f"{CELL}/flicker/value": 0.019999}, "sweep_unusable"),
    ],
)
def test_a_changed_or_edited_metric_is_refused_alone(edits, refusal):
    comparison = against(edits)
    refusals = {n: m.refusal for n, m in comparison.scenes["logo"].metrics.items() if m.refusal}
    assert (refusals, comparison.outcome) == ({"flicker": refusal}, "inconclusive")


def test_every_field_that_a_row_states_twice_is_cross_checked():
    twice = set(Cell.__struct_fields__) & set(Declaration.__struct_fields__)
    assert twice == {*CROSS_CHECKED_FIELDS, "under_mutation"}


def test_a_tripwire_that_contradicts_the_golden_gate_is_refused():
    comparison = against({"scenes/logo/provenance/golden/changed_frames": [3]})
    assert cell(comparison, "golden_identity").refusal == "declaration_changed"


def test_only_lost_coverage_blocks():
    without = edited(BASE, unmeasured("edge_error"))
    found = [compare(*rows) for rows in ((BASE, without), (without, BASE), (without, without))]
    assert [(cell(each, "edge_error").coverage, each.outcome) for each in found] == [
        ("lost", "inconclusive"),
        ("gained", "pass"),
        ("still_absent", "pass"),
    ]


def test_opting_into_a_metric_does_not_block():
    without = edited(BASE, {f"{CELL}/fidelity": REMOVE})
    assert compare(without, BASE).outcome == "pass"
    assert "fidelity" not in compare(without, without).scenes["logo"].metrics


@pytest.mark.parametrize("value", [0.01, 0.03])
def test_a_direction_that_another_threshold_reverses_is_unstable(value):
    contrary = {f"{CELL}/flicker/sweep/tol=3": [9000 if value < 0.02 else 0, 10_000]}
    comparison = against(values(flicker=value) | contrary)
    assert (cell(comparison, "flicker").verdict, comparison.outcome) == ("unstable", "inconclusive")


@pytest.mark.parametrize("cells", [[11, 10], [0, 0], [-1, 5], [True, 5], [1.0, 5], [1], "15", None])
def test_an_impossible_sweep_is_unreadable(cells):
    assert readable_sweep({"a": [0, 1], "b": cells}) is None


def test_sweeps_are_compared_as_exact_fractions_on_shared_cells():
    big = 10**17
    before = {"a": [big, 3 * big], "b": [1, 2], "c": [1, 10], "gone": [1, 2]}
    after = {"a": [big + 1, 3 * big], "b": [1, 3], "c": [2, 20]}
    assert sweep_verdict(before, after) == {"state": "unstable", "rose": ["a"], "fell": ["b"]}
    assert sweep_verdict(before, after, shipped="gone")["state"] == "unknown"
    assert sweep_verdict(before, None)["state"] == "unknown"
    assert sweep_verdict(None, None) is None


def test_a_new_scene_passes_and_a_removed_one_blocks():
    one, two = row(), row(["logo", "intro"])
    added, removed = compare(one, two), compare(two, one)
    assert (added.outcome, added.new_scenes) == ("pass", ["intro"])
    assert (removed.outcome, removed.removed_scenes) == ("inconclusive", ["intro"])
    assert compare(restricted(two, ["logo"]), one).outcome == "pass"


def test_a_new_scene_still_fails_by_itself():
    assert compare(BASE, edited(document(["logo", "b"]), fault(scene="b"))).outcome == "fail"


def test_a_pass_means_that_something_was_compared():
    unblessed = edited(BASE, {"scenes/logo/provenance/golden": {"state": "gated"}})
    assert compare(row([]), row([])).outcome == "inconclusive"
    assert compare(row([]), unblessed).outcome == "inconclusive"
    assert compare(row([]), BASE).outcome == "pass"


def test_nan_in_a_row_that_was_never_written_is_an_error_too():
    spoiled = row()
    cells = spoiled.scenes["logo"].metrics
    cells["edge_error"] = msgspec.structs.replace(cells["edge_error"], value=float("nan"))
    with pytest.raises(ComparisonError, match="no finite value"):
        compare(row(), spoiled)
