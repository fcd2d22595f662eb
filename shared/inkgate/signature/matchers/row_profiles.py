"""Johnson and Guest's features: the ink left in each row after an opening."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.ink import Ink
from inkgate.signature.tuning import GRID_REACH, GRID_WIDTH

# Every profile is interpolated to this length, which each of the paper's grids divides.
LENGTH = 72
# Profiles are scaled so that the average row has this many pixels, or pen width would decide.
ROW_INK = 100
MOST_COLUMNS = 8  # of the paper's grids
_OPENING = np.ones((1, 7), np.uint8)  # the paper's "1111111"

# For each number of columns that a grid can have, an array of LENGTH rows by those columns.
RowProfiles = dict[int, NDArray[np.float32]]


def normalise(ink: Ink) -> NDArray[np.uint8]:
    """Returns the ink as ones: level, centred, GRID_WIDTH wide, and with its own number of rows."""
    binary = cv2.threshold(ink.darkness, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    moments = cv2.moments(binary)
    mass = max(moments["m00"], 1)
    centre = np.array([moments["m10"], moments["m01"]]) / mass
    xx, xy, yy = (moments[name] / mass for name in ("mu20", "mu11", "mu02"))
    # A long signature's principal axis, fading to no turn for a round one, whose axis is noise.
    angle = np.arctan2(xy, xx + yy)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    variances = np.diag(turn @ np.array([[xx, xy], [xy, yy]]) @ turn.T)
    frame = 2 * GRID_REACH * np.sqrt(np.maximum(variances, 1))
    size = np.array([GRID_WIDTH, round(frame[1])])
    linear = turn * (size / frame)[:, None]
    placing = np.column_stack([linear, (size - 1) / 2 - linear @ centre])
    return np.asarray(cv2.warpAffine(binary, placing, size.tolist()), np.uint8)


def row_profiles(binary: NDArray[np.uint8]) -> RowProfiles:
    opened = cv2.morphologyEx(binary, cv2.MORPH_OPEN, _OPENING)
    above_and_left = cv2.integral(opened)
    scale = ROW_INK * len(opened) / max(int(above_and_left[-1, -1]), 1)
    profiles = {}
    for columns in range(1, MOST_COLUMNS + 1):
        edges = np.arange(columns + 1) * opened.shape[1] // columns
        strips = above_and_left[:, edges[1:]] - above_and_left[:, edges[:-1]]
        counts = (strips[1:] - strips[:-1]) * scale
        stretched = cv2.resize(counts, (columns, LENGTH), interpolation=cv2.INTER_AREA)
        profiles[columns] = np.asarray(stretched, np.float32)
    return profiles


def upside_down(profiles: RowProfiles) -> RowProfiles:
    return {columns: counts[::-1, ::-1] for columns, counts in profiles.items()}
