"""Small rows as JSON documents, for tests and benchmarks that need no rendering."""

import copy

from framegate.ledger.codec import row_from

ARGV = ["-preset", "medium", "-crf", "23", "-threads", "1"]
ARGV_40 = ["-preset", "medium", "-crf", "40", "-threads", "1"]
ENCODE = "provenance/environment/encode_side"
RENDER = "provenance/environment/render_side"
REMOVE = object()

_STILL = {"expect": "not_applicable", "counts": False}
_GATED = {"expect": None, "counts": False, "gate": "source_hash_differs", "state": "gated"}
_UP, _DOWN = ({"expect": way, "counts": True} for way in ("increase", "decrease"))
_TRIPS = {"expect": "decrease", "counts": False}
# name: family, optimum, reference, value, under high_crf, under blur
_PANEL = {
    "edge_width": ("A", None, None, 2.5, _STILL, _UP),
    "colours": ("A", None, None, 12.0, _STILL, {"expect": "increase", "counts": False}),
    "ssim": ("B", None, None, 1.0, _STILL, _DOWN),
    "golden_identity": ("B", None, None, True, _STILL, _TRIPS),
    "edge_error": ("C", "minimize", "lossless", 2.0, _UP, _GATED),
    "fidelity": ("C", "maximize", "lossless", 40.0, _DOWN, _GATED),
    "flicker": ("E", "minimize", "lossless", 0.02, _UP, _GATED),
    "bytes": ("F", None, "none", 5000, _DOWN, _DOWN),
}
_MASKS = {
    "edge": {"operator": "gradient", "threshold": 40, "edge_px": 900},
    "render_edge": {"operator": "gradient", "threshold": 40},
    "flat": {"operator": "unchanged", "dilate_k": 3},
    "held": {"operator": "equal"},
    "ring": {"operator": "dilated"},
}


def document(scenes=("logo",), *, sha="a" * 40, time="2030-01-01T12:00:00Z", dirty=False):
    declared = {name: _declaration(name) for name in _PANEL}
    render = {"renderer": "chromium", "renderer_build": "1", "chromium_build": "1"}
    encode = {"encoder": "framegate", "isa": "v3", "x264_sei": "core 165", "x264_argv": ARGV}
    encode |= {"pix_fmt": "yuv420p", "scale_filter": "exact", "encoder_build": "x264 165"}
    encode |= {"encoder_threads": 1, "planes": "bt709 limited", "dropped_frames": 0}
    whole = {
        "schema_version": 1,
        "tool": "framegate",
        "generated_at": time,
        "mutations": ["high_crf", "blur"],
        "levers": {
            "high_crf": _lever("encode", {"exempt": {"x264_argv": ARGV_40}}),
            "blur": _lever("render", {"filter": "box"}),
        },
        "provenance": {
            "git": {"sha": sha, "branch": "main", "dirty": dirty},
            "environment": {
                "render_side": render | {"playwright": "1.60", "launch_argv": ["--headless"]},
                "encode_side": encode,
            },
            "render_kwargs": {"strict": True},
            "encode_command_source": "encode",
            "decode_commands": {"rgb": ["decode"]},
        },
        "metric_declarations": {
            "tripwires": {"golden_identity": declared.pop("golden_identity")},
            "metrics": declared,
        },
        "scenes": {name: _scene() for name in scenes},
    }
    return copy.deepcopy(whole)


def row(*arguments, **options):
    return row_from(document(*arguments, **options))


def edited(original, edits):
    """Return a copy with each `a/b/c` path set to its value, or taken out by `REMOVE`."""
    result = copy.deepcopy(original)
    for path, value in edits.items():
        *parents, last = path.split("/")
        holder = result
        for step in parents:
            holder = holder.setdefault(step, {})
        if value is REMOVE:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(value)
    return result


def values(scene="logo", **numbers):
    """Return the edits that give metrics new values, with a sweep that agrees."""
    edits = {f"scenes/{scene}/metrics/{name}/value": value for name, value in numbers.items()}
    if "flicker" in numbers:
        edits[f"scenes/{scene}/metrics/flicker/sweep"] = _sweep(numbers["flicker"])
    return edits


def redrawn(scene="logo"):
    return {f"scenes/{scene}/provenance/source_pixels_sha256": "other pixels"}


def mismatched(scene="logo"):
    return redrawn(scene) | {
        f"scenes/{scene}/tripwires/golden_identity/value": False,
        f"scenes/{scene}/provenance/golden/identical": False,
        f"scenes/{scene}/provenance/golden/changed_frames": [3, 4],
    }


def blessed(reason="new look", scene="logo"):
    golden = f"scenes/{scene}/provenance/golden"
    return {f"{golden}/record_sha256": f"record of {reason}", f"{golden}/reason": reason}


def unmeasured(metric, state="unavailable", scene="logo"):
    cell = f"scenes/{scene}/metrics/{metric}"
    return {f"{cell}/state": state, f"{cell}/value": None, f"{cell}/detail": "the mask is empty"}


def fault(kind="frame_missing", *, accepted=False, scene="logo"):
    finding = {"kind": kind, "severity": "fault", "frames": [5], "detail": "frame 5 is missing"}
    return {f"scenes/{scene}/findings": [finding | {"accepted": accepted}]}


def _lever(side, change):
    criterion = {"kind": "families", "families": 3}
    return {"side": side, "kind": "setting", "what": "", "change": change, "criterion": criterion}


def _repeated(name):
    family, _, reference, *_ = _PANEL[name]
    side, scope = ("encode", "machine") if reference else ("render", "any_machine")
    return {"family": family, "side": side, "comparison_scope": scope, "reference": reference}


def _declaration(name):
    _, optimum, _, _, high_crf, blur = _PANEL[name]
    grid = {"grid": {"tol": [1, 2, 3]}, "shipped": "tol=2"} if name == "flicker" else None
    return _repeated(name) | {
        "unit": "units",
        "version": 1,
        "optimum": {"kind": "one_sided" if optimum else "guard", "expect": optimum},
        "threshold_sweep": grid,
        "under_mutation": {"high_crf": dict(high_crf), "blur": dict(blur)},
    }


def _sweep(share):
    counted = round(share * 10_000)
    return {f"tol={tol}": [counted * 2 // tol, 10_000] for tol in (1, 2, 3)}


def _scene():
    cells = {n: _repeated(n) | {"state": "measured", "value": _PANEL[n][3]} for n in _PANEL}
    cells["flicker"]["sweep"] = _sweep(cells["flicker"]["value"])
    golden = {"state": "measured", "identical": True, "record_sha256": "record", "reason": "first"}
    return {
        "tripwires": {"golden_identity": cells.pop("golden_identity")},
        "metrics": cells,
        "provenance": {
            "scene_contract_sha256": "contract",
            "source_pixels_sha256": "pixels",
            "video_sha256": "packets",
            "resolution": [64, 48],
            "fps": 24,
            "n_frames": 12,
            "shot_order": ["only"],
            "palette_hex": ["#ffffff"],
            "tolerances": {"flat": 6},
            "masks": copy.deepcopy(_MASKS),
            "golden": golden,
            "wall_seconds": 1.0,
        },
    }
