"""Gathering marks into pieces of writing that stand apart from one another."""

import math

import numpy as np

from inkgate.signature.arrays import Flags, Integers
from inkgate.signature.cleaning.marks import Marks

MAX_GROUPS = 6
# How far a growing group reaches, as shares of its height.
GAP_ACROSS = 1.5
GAP_DOWN = 0.35
FLATTEST = 0.25  # height over width: an underline alone reaches as far as the name above it
DOT = 0.08  # of the group's diagonal: a smaller mark is kept only this near the larger ones
# Across and down, in diagonals of the larger part. Within one name they reach 0.30 and 0.13.
LANES = 0.35, 0.16
SQUARISH = 1.4
MAX_SPACE = 35  # a row's mean run of ink: about 2 cm for a ballpoint


def find_groups(marks: Marks, among: Flags) -> list[Flags]:
    """Each group grows from the tallest mark left, since writing is taller than print."""
    groups: list[Flags] = []
    left = among.copy()
    while left.any() and len(groups) < MAX_GROUPS:
        seed = int(np.where(left, marks.heights * np.sqrt(marks.areas), 0).argmax())
        group = _grow(marks, left, seed)
        while (side := _seeds_side(marks, group, seed)) is not None:
            group &= side
        groups.append(_without_far_dots(marks, group))
        left &= ~group
    return groups


def bounds(boxes: Integers) -> Integers:
    lefts, tops, rights, bottoms = boxes.T.tolist()  # there are few, and lists are then faster
    return np.array([min(lefts), min(tops), max(rights), max(bottoms)])


def diagonal(box: Integers) -> float:
    left, top, right, bottom = box.tolist()
    return math.hypot(right - left, bottom - top)


def _grow(marks: Marks, among: Flags, seed: int) -> Flags:
    group: Flags = np.arange(among.size) == seed
    while (among & ~group).any():
        box = bounds(marks.boxes[group])
        width, height = (box[2:] - box[:2]).tolist()
        across, down = _gaps(marks, box).T
        scale = max(height, FLATTEST * width)
        near = among & ~group & (across < GAP_ACROSS * scale) & (down < GAP_DOWN * scale)
        if not near.any():
            break
        group |= near
    return group


def _without_far_dots(marks: Marks, group: Flags) -> Flags:
    length = diagonal(bounds(marks.boxes[group]))
    body = group & (marks.lengths >= min(DOT * length, marks.lengths[group].max()))
    near = _gaps(marks, bounds(marks.boxes[body])).max(axis=1) < DOT * length
    return np.asarray(group & near)


def _gaps(marks: Marks, box: Integers) -> Integers:
    """From each mark to the box, across and down. Negative where they overlap."""
    return np.asarray(np.maximum(marks.boxes[:, :2] - box[2:], box[:2] - marks.boxes[:, 2:]))


def _character_space(box: Integers) -> float:
    """A squarish part may be an initial or a Chinese character, and those stand well apart."""
    width, height = box[2:] - box[:2]
    return GAP_ACROSS * float(height) if width < SQUARISH * height else 0


def _seeds_side(marks: Marks, group: Flags, seed: int) -> Flags | None:
    """Growing is generous, so a group is cut again along any wide lane of bare paper."""
    boxes = marks.boxes[group]
    for axis, lane in enumerate(LANES):
        ordered = boxes[boxes[:, axis].argsort()]
        gaps = ordered[1:, axis] - np.maximum.accumulate(ordered[:-1, axis + 2])
        if gaps.max(initial=0) <= lane * marks.lengths[seed]:
            continue
        cut = gaps.argmax() + 1
        parts = [bounds(part) for part in np.split(ordered, [cut])]
        widest = lane * max(map(diagonal, parts))
        if axis == 0:
            mean_run = marks.areas[group].sum() / marks.runs[group].sum()
            widest = max(widest, min(MAX_SPACE * mean_run, max(map(_character_space, parts))))
        if gaps.max() > widest:
            beyond = marks.boxes[:, axis] >= ordered[cut, axis]
            return np.asarray(beyond == beyond[seed])
    return None
