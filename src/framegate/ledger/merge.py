"""Splitting a corpus into shards, and making one row of theirs."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from framegate.errors import ComparisonError, FramegateError
from framegate.ledger.index import Index, time_of
from framegate.ledger.scenes import joined, method_of
from framegate.model.row import Row, Shard
from framegate.model.wording import listed, spans

_ROWS_FOR_TIMINGS = 3  # more than one, since a row may hold only some scenes
_MUST_AGREE: dict[str, Callable[[Row], object]] = {
    "commits": lambda row: row.provenance.git.sha,
    "states of the tree (one has uncommitted changes)": lambda row: row.provenance.git.dirty,
    "levers": lambda row: row.mutation,
    "versions of framegate or of the project file": lambda row: (
        method_of(row),
        row.metric_declarations,
        row.levers,
    ),
    "numbers of shards": lambda row: row.shard and row.shard.of,
    "lists of scenes": lambda row: row.shard and sorted(row.shard.scenes),
}


def timings(root: Path) -> dict[str, float]:
    """Return each scene's seconds in the newest clean rows, which every machine has alike."""
    index = Index(root)
    seconds: dict[str, float] = {}
    for _, row in islice(index.rows(reversed(index.entries)), _ROWS_FOR_TIMINGS):
        for name, scene in row.scenes.items():
            if (taken := scene.provenance.wall_seconds) and taken > 0:
                seconds.setdefault(name, taken)
    return seconds


def shard_of(names: Iterable[str], index: int, of: int, timings: Mapping[str, float]) -> list[str]:
    """Return the scenes of shard `index` (from 1), in the order given.

    The longest scene goes to the shard with the least work, and so on down. A scene that was never
    timed counts as the median one.
    """
    if not 1 <= index <= of:
        raise FramegateError(f"there is no shard {index} of {of}. Give I/N with I from 1 to N.")
    names = list(names)
    known = sorted(timings[name] for name in names if name in timings)
    seconds = {name: timings.get(name, known[len(known) // 2] if known else 1.0) for name in names}
    loads = [(0.0, shard) for shard in range(1, min(of, len(names)) + 1)]
    shard_for = {}
    for name in sorted(names, key=lambda name: (-seconds[name], name)):
        load, shard_for[name] = loads[0]
        heapq.heapreplace(loads, (load + seconds[name], shard_for[name]))
    return [name for name in names if shard_for[name] == index]


def merge(rows: Sequence[Row]) -> Row:
    """Return the row that one run of all the shards' scenes would have given."""
    shards = [row.shard for row in rows if row.shard]
    if not rows or len(shards) < len(rows):
        raise ComparisonError(
            "only shards can be merged. Give rows of `run --shard I/N --out ROW`."
        )
    for what, read in _MUST_AGREE.items():
        for position, row in enumerate(rows[1:], 2):
            if read(row) != read(rows[0]):
                raise ComparisonError(
                    f"cannot merge: rows 1 and {position} are of different {what}. "
                    "Run every shard from one checkout, with the same options."
                )
    _require_each_shard_once(shards)
    _require_each_scene_once(rows, shards[0].scenes)
    whole = joined(sorted(rows, key=lambda row: row.shard.index if row.shard else 0))
    return replace(
        whole,
        shard=None,
        generated_at=max((row.generated_at for row in rows), key=time_of),
        scenes={name: whole.scenes[name] for name in shards[0].scenes if name in whole.scenes},
    )


def _require_each_shard_once(shards: Sequence[Shard]) -> None:
    of, given = shards[0].of, Counter(shard.index for shard in shards)
    if impossible := [index for index in given if not 1 <= index <= of]:
        raise ComparisonError(f"cannot merge: there is no shard {impossible[0]} of {of}.")
    if repeated := [index for index, times in given.items() if times > 1]:
        raise ComparisonError(
            f"cannot merge: shard {spans(repeated)} of {of} is repeated. Give each row once."
        )
    if missing := list(islice((n for n in range(1, of + 1) if n not in given), 1000)):
        raise ComparisonError(
            f"cannot merge: shard {spans(missing)} of {of} is missing. Give every shard's row."
        )


def _require_each_scene_once(rows: Sequence[Row], expected: Sequence[str]) -> None:
    held = Counter(name for row in rows for name in (*row.scenes, *row.errors))
    wanted = Counter(expected)
    if wrong := sorted((held - wanted) | (wanted - held)):
        raise ComparisonError(
            f"cannot merge: {listed(wrong)} should be in exactly one shard. "
            "Shards divide the scenes by the ledger's timings, so run each with the same ledger."
        )
