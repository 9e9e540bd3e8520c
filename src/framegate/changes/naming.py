"""Naming what happened in each region of one pair of frames."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from framegate.changes import boxes
from framegate.changes.edges import (
    EdgeChange,
    Edges,
    Placement,
    find_move,
    find_scaling,
    only_on_one_side,
)
from framegate.changes.fills import (
    ChangedPixels,
    Shape,
    changed_pixels,
    is_recoloured,
    resized_shape,
    shape_at,
)
from framegate.changes.nouns import noun_for
from framegate.changes.regions import FrameRegions, Region, joined
from framegate.model.difference import DifferenceKind
from framegate.model.notation import Box, Colour

_MOST_IMBALANCE = 0.5  # a move takes about as much away as it adds
_FEWEST_TINTED = 12  # pixels; a faint change of fewer may be only the rim of a small thing


@dataclass(frozen=True)
class Name:
    kind: DifferenceKind
    box: Box  # of the thing, where it was if it moved
    noun: str = "area"
    by: tuple[float, float] | float | None = None
    colours: tuple[Colour, Colour] | None = None
    dimension: str = ""  # "width" or "height", if only that was resized

    @property
    def is_whole(self) -> bool:
        return self.noun in ("whole picture", "background")

    def agrees_with(self, other: Name) -> bool:
        if self.kind != other.kind:
            return False
        if self.colours and other.colours:
            return bool(abs(np.subtract(self.colours, other.colours)).max() <= 12)
        if self.by is None or other.by is None:
            return True
        apart = abs(np.subtract(self.by, other.by)).max()
        return bool(apart <= (0.75 if self.kind == "moved" else 0.04))


@dataclass(frozen=True, eq=False)
class _Clues:
    region: Region
    pixels: ChangedPixels
    edges: EdgeChange


def name_regions(frame: FrameRegions) -> dict[Region, Name]:
    """Regions with one cause, such as the two ends of a move, get the same name."""
    clues = [_clues(frame, region) for region in frame.regions if region.layer == "local"]
    names = {each: name for each in clues if (name := _by_colours(each))}
    names |= _moves(frame, [each for each in clues if each not in names])
    for group in _neighbourhoods([each for each in clues if each not in names]):
        together = len(group) > 1 and _scaled(_clues(frame, joined([e.region for e in group])))
        names |= {each: together or _scaled(each) or _by_presence(each) for each in group}
    widespread = (region for region in frame.regions if region.layer == "widespread")
    whole = {region: _widespread(frame, region) for region in widespread}
    return {each.region: name for each, name in names.items()} | whole


def _clues(frame: FrameRegions, region: Region) -> _Clues:
    return _Clues(region, changed_pixels(frame, region), EdgeChange.of(frame, region))


def _widespread(frame: FrameRegions, region: Region) -> Name:
    pixels = changed_pixels(frame, region)
    if is_recoloured(pixels) and pixels.is_uniform(pixels.old) and pixels.is_uniform(pixels.new):
        colours = pixels.colour(pixels.old), pixels.colour(pixels.new)
        return Name("recoloured", region.box, "background", colours=colours)
    edges = EdgeChange.of(frame, region)
    if edges.weights.size and (move := find_move(edges, [edges], [])):
        return Name("moved", region.box, "whole picture", _vector(move))
    return Name("redrawn", region.box, "whole picture")


def _by_colours(clues: _Clues) -> Name | None:
    pixels = clues.pixels
    if is_recoloured(pixels) and not (clues.region.faint and len(pixels.core) < _FEWEST_TINTED):
        colours = pixels.colour(pixels.old), pixels.colour(pixels.new)
        box = boxes.around(pixels.xs, pixels.ys)
        noun = noun_for(shape_at(pixels, pixels.frame.old), box, None)
        return Name("recoloured", box, noun, colours=colours)
    if not clues.region.faint and (shapes := resized_shape(pixels)):
        return _resized(pixels, *shapes)
    return None


def _resized(pixels: ChangedPixels, old: Shape, new: Shape) -> Name | None:
    across, down = np.divide(new.box[2:], old.box[2:]).tolist()
    growth = abs(np.subtract(new.box[2:], old.box[2:]))
    red, green, blue = pixels.frame.old.reshape(-1, 3)[old.pixels[0]].tolist()
    name = Name("resized", old.box, noun_for(old, old.box, (red, green, blue)))
    if abs(across - down) <= 2.5 / min(old.box[2:]) and growth.min() > 0:
        return replace(name, by=round(math.sqrt(len(new.pixels) / len(old.pixels)), 2))
    if growth.min() > 1:
        return None
    wider = growth[0] > growth[1]
    factor, dimension = (across, "width") if wider else (down, "height")
    return replace(name, by=round(factor, 2), dimension=dimension)


def _moves(frame: FrameRegions, clues: list[_Clues]) -> dict[_Clues, Name]:
    clues = sorted((e for e in clues if e.edges.weights.size), key=lambda e: -e.region.weight)
    groups: dict[Placement, list[_Clues]] = defaultdict(list)
    for each in clues:
        if move := find_move(each.edges, [other.edges for other in clues], list(groups)):
            alike = (known for known in groups if math.dist(known, move) <= 0.75)
            groups[next(alike, move)].append(each)
    names: dict[_Clues, Name] = {}
    for move, group in groups.items():
        if _is_balanced(frame, group):
            name = _moved(frame, move, group)
            pushed = name.noun == "area" and _is_rest_of_a_line(frame, move, group)
            names |= dict.fromkeys(group, Name("redrawn", name.box) if pushed else name)
        else:  # what is found again amid other changes has neither vanished nor appeared
            alone = (each for each in group if _by_presence(each).kind in ("appeared", "vanished"))
            names |= {each: Name("redrawn", each.region.box) for each in alone}
    return names


def _is_balanced(frame: FrameRegions, group: list[_Clues]) -> bool:
    """One edge that moves alone is a shape that grows, unless the rest is off the picture."""
    height, width = frame.old.shape[:2]
    x, y, across, down = boxes.union(each.region.box for each in group)
    lost = sum(float(each.edges.lost.weights.sum()) for each in group)
    gained = sum(float(each.edges.gained.weights.sum()) for each in group)
    if min(lost, gained) < 0.3 * max(lost, gained):
        return False
    if x == 0 or y == 0 or x + across == width or y + down == height:
        return True
    change = np.concatenate([each.pixels.new - each.pixels.old for each in group])
    return bool(abs(change.sum(axis=0)).sum() <= _MOST_IMBALANCE * abs(change).sum())


def _is_rest_of_a_line(frame: FrameRegions, move: Placement, group: list[_Clues]) -> bool:
    """Text that slides sideways right beside text that stays has been pushed by another letter."""
    x, y, width, height = boxes.union(boxes.around(e.pixels.xs, e.pixels.ys) for e in group)
    if abs(move.dy) > 0.25 or abs(move.dx) > 2 * height or width < height:
        return False
    contrast = 0.6 * max(each.region.peak for each in group)
    for left in (x - 2 - height // 2, x + width + 2):
        beside = frame.new[boxes.slices((left, y, height // 2, height))].reshape(-1, 3)
        if left >= 0 and beside.size:
            ink = abs(beside - np.median(beside, axis=0)).max(axis=1) > contrast
            if ink.mean() > 0.03:
                return True
    return False


def _moved(frame: FrameRegions, move: Placement, group: list[_Clues]) -> Name:
    lost = [each.edges.lost.points for each in group]
    box = boxes.around(*np.concatenate(lost).T)
    pixels = max(group, key=lambda each: each.edges.lost.weights.sum()).pixels
    for rgb, samples in ((frame.old, pixels.old), (frame.new, pixels.new)):
        if (shape := shape_at(pixels, rgb)) and boxes.area(shape.box) <= 1.5 * boxes.area(box):
            return Name("moved", box, noun_for(shape, box, pixels.colour(samples)), _vector(move))
    return Name("moved", box, by=_vector(move))


def _vector(move: Placement) -> tuple[float, float]:
    dx, dy = (round(each) if each == round(each) else round(each, 1) for each in move[:2])
    return dx, dy


def _neighbourhoods(clues: list[_Clues]) -> list[list[_Clues]]:
    """Group regions that lie as near to each other as the words of a line."""
    groups: list[list[_Clues]] = []
    for each in clues:
        near = [g for g in groups if any(boxes.are_near(each.region.box, e.region.box) for e in g)]
        groups = [group for group in groups if group not in near]
        groups.append([each, *(member for group in near for member in group)])
    return groups


def _scaled(clues: _Clues) -> Name | None:
    if clues.region.faint or not (scaling := find_scaling(clues.edges)):
        return None
    return Name("resized", boxes.around(*clues.edges.lost.points.T), by=round(scaling.scale, 2))


def _by_presence(clues: _Clues) -> Name:
    pixels, lost, gained = clues.pixels, clues.edges.lost, clues.edges.gained
    box = boxes.around(pixels.xs, pixels.ys)
    ways: tuple[tuple[DifferenceKind, Edges, Edges], ...] = (
        ("appeared", gained, lost),
        ("vanished", lost, gained),
    )
    for kind, own, others in ways:
        if only_on_one_side(own, others):
            rgb, samples = (
                (pixels.frame.new, pixels.new) if own is gained else (pixels.frame.old, pixels.old)
            )
            colour = pixels.colour(samples) if pixels.is_uniform(samples) else None
            return Name(kind, box, noun_for(shape_at(pixels, rgb), box, colour))
    return Name("noise" if clues.region.faint else "redrawn", box)
