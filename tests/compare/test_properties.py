import copy
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from row_factory import ENCODE, document, edited, fault, values

from framegate.compare import (
    COMMON_ENV_PATHS,
    ENCODE_ENV_PATHS,
    MASK_PARAM_PATHS,
    RENDER_ENV_PATHS,
    SCENE_KEYS,
    ComparisonError,
    compare,
    format_comparison,
)

BASE = document()
RICH = edited(
    BASE,
    fault(accepted=True)
    | {"scenes/logo/limits/bytes": {"state": "kept", "value": 5000, "max": 6000}}
    | {f"{ENCODE}/settings": {"crf": 23}},
)
KEYS = [
    ("tool",),
    *(("provenance", *path) for path in COMMON_ENV_PATHS + RENDER_ENV_PATHS + ENCODE_ENV_PATHS),
    *(("scenes", "logo", "provenance", *path) for path in MASK_PARAM_PATHS),
    *(("scenes", "logo", "provenance", key) for key in SCENE_KEYS),
]
OPPOSITE = {"regression": "improvement", "improvement": "regression"}

numbers = st.floats(-1e300, 1e300) | st.integers(0, 3)
counts = st.integers(0, 1000)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@st.composite
def rows(draw):
    moved = {name: draw(numbers) for name in ("edge_width", "edge_error", "fidelity", "bytes")}
    edits = values(**moved, flicker=draw(counts) / 10_000)
    return edited(BASE, edits | {"scenes/logo/metrics/flicker/sweep/tol=1": [draw(counts), 1000]})


def verdicts(before, after):
    return {name: m.verdict for name, m in compare(before, after).scenes["logo"].metrics.items()}


def paths_in(node, path=()):
    if isinstance(node, (dict, list)):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield (*path, key)
            yield from paths_in(value, (*path, key))


def holder_of(root, path):
    for step in path[:-1]:
        root = root[step]
    return root


def altered(value, salt):
    """Return another value of the same type."""
    if isinstance(value, dict):
        return value | {"added": salt}
    if isinstance(value, list):
        return [*value[:-1], altered(value[-1], salt)]
    return value + (str(salt) if isinstance(value, str) else salt)


@given(rows(), rows())
def test_swapping_the_rows_swaps_regressions_and_improvements(first, second):
    forward = verdicts(first, second)
    assert verdicts(second, first) == {name: OPPOSITE.get(v, v) for name, v in forward.items()}
    assert None not in forward.values()


@given(rows())
def test_a_row_against_itself_never_regresses(each):
    assert set(verdicts(each, each).values()) == {"unchanged"}
    assert compare(each, each).outcome == "pass"


@pytest.mark.parametrize("path", KEYS, ids=lambda path: ".".join(path[-2:]))
@settings(max_examples=5)
@given(each=rows(), salt=st.integers(1, 99))
def test_changing_any_one_comparability_key_is_refused(path, each, salt):
    other = copy.deepcopy(each)
    holder_of(other, path)[path[-1]] = altered(holder_of(each, path)[path[-1]], salt)
    comparison = compare(each, other)
    [refusal] = comparison.environment_refusals + comparison.scenes["logo"].refusals
    assert refusal.key.endswith(path[-1])
    assert comparison.outcome == "inconclusive"


@settings(max_examples=600)
@given(st.sampled_from(list(paths_in(RICH))), json_values, st.booleans())
@example(("scenes", "logo", "metrics", "edge_error", "value"), 5e-324, False)
def test_no_edit_of_a_rows_json_ends_in_a_traceback(path, value, remove):
    other = copy.deepcopy(RICH)
    holder_of(other, path)[path[-1]] = value
    if remove:
        del holder_of(other, path)[path[-1]]
    for before, after in ((RICH, other), (other, RICH), (other, other)):
        for lever in (None, "high_crf"):
            with suppress(ComparisonError):
                marked = after | {"mutation": lever} if lever else after
                comparison = compare(before, marked, mutation=lever)
                assert format_comparison(comparison).replace("\n", "").isprintable()
                assert json.loads(msgspec.json.encode(comparison))["outcome"] == comparison.outcome
