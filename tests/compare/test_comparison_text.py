import subprocess
import sys

import pytest
from row_factory import (
    ARGV_40,
    ENCODE,
    blessed,
    document,
    edited,
    fault,
    mismatched,
    unmeasured,
    values,
)

from framegate.compare import compare, format_comparison

SCENE = "scenes/logo/provenance"
SCENES = [f"scene{number}" for number in range(200)]


def text_of(edits, scenes=("logo",), both=None):
    before = edited(document(scenes), both or {})
    return format_comparison(compare(before, edited(before, edits)))


def test_one_cause_is_said_once_however_many_cells_it_touches():
    lines = text_of({f"{ENCODE}/x264_argv": ARGV_40}, SCENES).splitlines()
    assert lines[0].startswith("INCONCLUSIVE")
    [cause] = [line for line in lines if "command line" in line]
    assert "and 194 more" in cause
    assert "from -crf 23 to -crf 40" in cause
    assert (len(lines), lines[-1]) == (6, "  framegate check --against aaaaaaaaaaaa")


def test_a_regression_comes_with_its_size_and_the_setting_that_changed():
    worse = values("a", edge_error=3.0) | values("b", edge_error=8.0)
    text = text_of(worse | {f"{ENCODE}/settings/crf": 40}, "ab", {f"{ENCODE}/settings/crf": 23})
    assert text.startswith("FAIL: 16 values compared in 2 scenes: 2 regressions")
    assert "a, b: worse than before (crf 23 → 40)" in text
    assert "edge_error  2 → 8 (+300%) in b, where it moved most of 2 scenes" in text


def test_a_mismatch_names_its_frames_and_ends_with_a_bless_that_is_safe_to_paste():
    text = text_of(mismatched("-a $(b)"), ["-a $(b)"])
    assert "in frames 3-4, from 0.12 s to 0.21 s" in text
    assert text.endswith("framegate bless --reason 'why it changed' -- '-a $(b)'")


def test_a_name_cannot_steer_the_terminal_or_forge_a_line():
    name = "x\x1b[2J\nPASS"
    text = text_of(mismatched(name), [name])
    assert "\x1b" not in text
    assert "\nPASS" not in text
    assert r"x\x1b[2J\nPASS" in text


def test_many_refusals_do_not_crowd_out_a_failure():
    edits = {f"scenes/{name}/provenance/n_frames": 20 + n for n, name in enumerate(SCENES)}
    text = text_of(edits | fault(scene="scene199"), SCENES)
    assert "frame_missing" in text
    assert "… and 171 more; --json" in text


def test_comparing_loads_no_pixel_library():
    script = "import sys, framegate.compare.history; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "llvmlite", "av", "playwright"} & set(done.stdout.split())


@pytest.mark.parametrize(
    ("edits", "said", "command"),
    [
        ({}, "none changed", "history"),
        (values(edge_error=1.0), "Better:\n    edge_error  2 → 1 (-50%)", "history"),
        (values(bytes=7500), "bytes  5,000 → 7,500 (+50%)", "history"),
        ({"mutation": "blur"}, "made with the lever blur pulled", "history"),
        ({"shard": {"index": 1, "of": 2, "scenes": []}}, "only shard 1 of 2", "history"),
        (blessed("rounder"), "blessed: rounder", "run"),
        (values(edge_error=3.0), "If the change is intended", "run"),
        (unmeasured("flicker"), "no longer measured: the mask is empty\n    flicker", "run"),
        ({f"{SCENE}/scene_contract_sha256": "other"}, "settings or inputs changed", "run"),
        ({f"{SCENE}/tolerances/flat": 7}, "tolerances.flat 6 → 7", "run"),
        ({f"{SCENE}/n_frames": 52}, "the number of frames changed from 12 to 52", "run"),
        ({f"{SCENE}/resolution": [32, 24]}, "the size changed from 64×48 to 32×24", "run"),
        (blessed("rounder\r\n\n  and redder\n"), "blessed: rounder and redder\n", "run"),
        (fault(), "frame_missing: frame 5 is missing", "report"),
        ({"errors/intro": "it crashed"}, "intro: could not be measured: it crashed", "check"),
    ],
)
def test_the_text_says_what_happened_and_ends_with_what_to_run(edits, said, command):
    text = text_of(edits)
    assert said in text
    assert text.endswith(f"\n  framegate {command}")


def test_an_unknown_build_is_called_unknown():
    assert "the encoder's version is unknown" in text_of(
        {}, both={f"{ENCODE}/encoder_build": "unknown"}
    )


def test_a_missed_lever_shows_its_witnesses_and_the_refusal_that_cost_it_one():
    edits = mismatched() | values(edge_width=4.0, ssim=0.5, bytes=1) | {"mutation": "blur"}
    edits |= {"metric_declarations/metrics/bytes/version": 2}
    text = format_comparison(compare(document(), edited(document(), edits), mutation="blur"))
    assert text.startswith("FAIL: lever blur caught in 0 of 1 scene")
    assert text.index("a different version\n    bytes") < text.index("2 kinds of metric moved")
    assert text.endswith("framegate exam")


def test_the_headline_counts_blessed_scenes_and_says_when_none_was_compared():
    assert "; 1 scene blessed again\n" in text_of(blessed())
    apart = format_comparison(compare(document(["old"]), document(["new"])))
    assert apart.startswith("INCONCLUSIVE: the two rows have no scene in common")


def test_a_missing_sweep_is_told_from_an_impossible_one():
    assert "lacks its counts" in text_of({"scenes/logo/metrics/flicker/sweep": None})
