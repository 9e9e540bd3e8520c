"""Finding the cheapest edit script that turns the source into the delivered video.

It is an edit distance, solved window by window so that time is linear and memory bounded. Each
picture either takes the place of the next source frame, or of a later one, or is inserted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.evidence import Clips, weigh
from framegate.delivery.spool import Floats, Indices

Flags = NDArray[np.bool_]

_WINDOW, _SETTLED = 192, 128  # pictures weighed together, and how many of them are then final
_REACH = 64  # frames searched beyond where a window should end

# A skip and an insertion cost just over two wrong pictures, so a swap is read as two.
_WRONG, _INSERT, _SKIP = 1.0, 1.1, 0.95
_HINT = 0.003  # weighs doubt that is within tolerance: it may place an edit, never cause one
_SUSPICION = 0.7  # weighs its cube, so that many near misses in a row do
_OWED = 0.02  # an edit that the counts demand anyway is made early only on this much evidence
_AT_THE_END = 0.04  # at equal counts, an offset is made up for at the end unless shown otherwise


@dataclass(frozen=True)
class Alignment:
    """One value for each delivered picture."""

    slot: Indices  # the source frame whose place it takes; if inserted, the one before, or -1
    inserted: Flags
    wrong: Flags  # it takes a frame's place and shows something else
    nearest: Indices  # the rest is as in `Evidence`
    residual: Floats
    tolerance: Floats
    foreign: Flags


def align(clips: Clips) -> Alignment:
    total = len(clips.delivered)
    parts: list[tuple[NDArray[np.generic], ...]] = []
    first, last_slot = 0, -1
    while first < total:
        pictures = np.arange(first, min(first + _WINDOW, total))
        frames = _candidates(clips, pictures, last_slot)
        seen = weigh(clips, pictures, frames)
        ahead = frames > last_slot
        states = np.append(last_slot, frames[ahead])
        doubt = np.column_stack([np.full(pictures.size, np.inf), seen.doubt[:, ahead]])
        path = _cheapest_path(doubt, states, len(clips.source), total, total - 1 - pictures[-1])
        inserted = path == np.append(0, path[:-1])
        wrong = ~inserted & (doubt[np.arange(path.size), path] > 1)
        settled = pictures.size if pictures[-1] == total - 1 else _SETTLED
        columns = states[path], inserted, wrong, seen.nearest, seen.residual, seen.tolerance
        parts.append(tuple(column[:settled] for column in (*columns, seen.foreign)))
        first, last_slot = first + settled, int(states[path[settled - 1]])
    return Alignment(*map(np.concatenate, zip(*parts, strict=True)))


def _candidates(clips: Clips, pictures: Indices, last_slot: int) -> Indices:
    """Return the frames near the path so far, and near the path that would end with the source."""
    frames, left = len(clips.source), len(clips.delivered) - int(pictures[0])
    spare = min(max(frames - 1 - last_slot - left, 0), 4 * _WINDOW)
    onward = np.arange(last_slot - _REACH // 4, last_slot + pictures.size + spare + _REACH)
    near = np.union1d(onward, pictures + frames - len(clips.delivered))
    return near[(near >= 0) & (near < frames)]


def _cheapest_path(
    doubt: Floats, states: Indices, frames: int, pictures: int, pictures_after: int
) -> Indices:
    """Return for each picture the position in `states` of the last frame that is used up."""
    match = np.where(doubt > 1, _WRONG, _HINT * doubt + _SUSPICION * doubt * doubt * doubt)
    at_the_end = _AT_THE_END if frames == pictures else _HINT / 10
    insert = _INSERT - at_the_end * (states == frames - 1)
    step = np.where(np.diff(states) == 1, 0, np.inf)
    costs = np.full((len(doubt) + 1, states.size), np.inf)
    costs[0, 0] = 0
    for before, after, matching in zip(costs, costs[1:], match, strict=False):
        after[1:] = np.minimum(before[:-1] + step, np.minimum.accumulate(before[:-1]) + _SKIP)
        np.minimum(after + matching, before + insert, out=after)
    spare = frames - 1 - states - pictures_after
    owed_skip = _SKIP - (_OWED if pictures_after else at_the_end)
    owed = np.where(spare > 0, owed_skip, -spare * (_INSERT - _OWED))
    path = [int(np.argmin(costs[-1] + owed))]
    for index in range(len(doubt) - 1, 0, -1):
        state = path[-1]
        ways = costs[index, : state + 1] + _SKIP + match[index, state]
        if state and step[state - 1] == 0:
            ways[state - 1] -= _SKIP
        ways[state] = costs[index, state] + insert[state]
        path.append(int(np.argmin(ways.round(9))))  # among equals, edits go as late as they can
    return np.array(path[::-1])
