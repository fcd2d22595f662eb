"""Gathering marks into pieces of writing that stand apart from one another."""

import numpy as np

from inkgate.signature.arrays import Flags, Integers
from inkgate.signature.cleaning.marks import Marks

MAX_GROUPS = 6
# The widest gaps inside one signature, from the tuning writers, as shares of its height.
GAP_ACROSS = 1.2
GAP_DOWN = 0.3
FLATTEST = 0.25  # height over width: an underline alone reaches as far as the name above it
DOT = 0.05  # of the group's length: a smaller mark joins, but draws in no others
DOT_REACH = 0.2


def find_groups(marks: Marks, among: Flags) -> list[Flags]:
    """Each group grows from the tallest mark left, since writing is taller than print."""
    groups: list[Flags] = []
    left = among.copy()
    while left.any() and len(groups) < MAX_GROUPS:
        seed = int(np.where(left, marks.heights * np.sqrt(marks.areas), 0).argmax())
        groups.append(_grow(marks, left, seed))
        left &= ~groups[-1]
    return groups


def bounds(boxes: Integers) -> Integers:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _grow(marks: Marks, among: Flags, seed: int) -> Flags:
    boxes, heights = marks.boxes, marks.heights
    group: Flags = np.arange(among.size) == seed
    while True:
        box = bounds(boxes[group])
        width, height = box[2:] - box[:2]
        across, down = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).T
        scale = max(height, FLATTEST * width)
        dots = marks.lengths < DOT * max(width, height)
        # Two pieces of like height, one over the other, are two signatures sooner than one.
        reach_down = GAP_DOWN * np.where(heights > 0.6 * height, height / 2, scale)
        near = among & ~group & ~dots & (across < GAP_ACROSS * scale) & (down < reach_down)
        if not near.any():
            group |= among & dots & (np.maximum(across, down) < DOT_REACH * max(width, height))
            return group
        group |= near
