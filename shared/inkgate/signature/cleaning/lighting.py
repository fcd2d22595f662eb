"""Darkness relative to the paper nearby, which takes out paper colour, shadows and lid borders."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, as_grey, quantile

CELL = 8  # pixels a side in the rough survey of the light
PEN_CELLS = 5  # wider than a pen's stroke, so that a closing of this size leaves only paper
BLOT_CELLS = 15  # and this is wider than a marker pen's
BLOT_SHADE = 0.7  # a patch this much darker than its surroundings is ink, not shadow
EVEN_LIGHT = 0.93  # dim paper over the brightest, on clean scans
LID_SHADE = 0.22  # under this share of the brightest paper lies the lid, where noise is all
TILE = 16  # pixels a side: holds a line of a cheque's pattern, yet fits between pen strokes
MIN_FLOOR = 9  # of 255: JPEG ripples on flawless paper stay below it


@dataclass(frozen=True, eq=False)
class Sheet:
    darkness: Grey  # 0 is paper, 255 is black
    brightness: float  # of the paper, 0 to 1
    floor: int  # the paper's own grain or pattern is no darker than this


def flatten(page: Grey) -> Sheet:
    # The last row and column are sampled too, since a border may be one pixel wide.
    rows, columns = (np.append(np.arange(0, side, CELL), side - 1) for side in page.shape)
    samples = page[rows][:, columns]
    rough = _closed(samples, PEN_CELLS)
    brightest = int(rough.max())
    paper = quantile(samples, 0.6)
    # A few dim cells are only a stroke that touches the edge.
    if np.count_nonzero(rough < EVEN_LIGHT * brightest) < max(rough.shape) / 2:
        # Saturating arithmetic: whatever is brighter than the paper becomes 0.
        darkness = as_grey(cv2.addWeighted(page, -255 / max(paper, 1), page, 0, 255))
    else:
        darkness = _under_uneven_light(page, rough)
        paper = quantile(rough[rough >= LID_SHADE * brightest], 0.5)
    return Sheet(darkness, paper / 255, _floor(darkness))


def _under_uneven_light(page: Grey, rough: Grey) -> Grey:
    """A closing follows the edge of a shadow or a lid exactly, where a blur would leave a rim."""
    paper = _closed(as_grey(cv2.blur(page, (3, 3))), PEN_CELLS * CELL + 1)
    surroundings = cv2.erode(_closed(rough, BLOT_CELLS), np.ones((3, 3), np.uint8))
    surroundings = cv2.resize(surroundings, page.shape[::-1])
    blots = (paper < cv2.convertScaleAbs(surroundings, alpha=BLOT_SHADE)).view(np.uint8)
    cv2.copyTo(surroundings, cv2.dilate(blots, np.ones((5, 5), np.uint8)), paper)

    # At a sharp edge the darker side's light is the safe guess.
    paper = as_grey(cv2.erode(paper, np.ones((5, 5), np.uint8)))
    darkness = ~as_grey(cv2.divide(page, paper, scale=255))
    lit = paper > LID_SHADE * rough.max()
    darkness *= lit
    # The closing rides on the brightest grain, which leaves plain paper a little dark.
    bias = quantile(darkness[::CELL, ::CELL], 1 - 0.6 * lit.mean() - 1e-9)
    return as_grey(cv2.addWeighted(darkness, 1, darkness, 0, -bias))


def _closed(image: Grey, size: int) -> Grey:
    """Padded with its own edge, so that a dark border of any width counts as background."""
    padded = cv2.copyMakeBorder(image, size, size, size, size, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
    return as_grey(closed)[size:-size, size:-size]


def _floor(darkness: Grey) -> int:
    """A little above the darkest pixel of a typical tile that holds no ink."""
    side = max(1, min(TILE, min(darkness.shape) // 12))
    rows, columns = (length // side for length in darkness.shape)
    bands = darkness[: rows * side, : columns * side].reshape(rows, side, -1).max(axis=1)
    tiles = bands.T.reshape(columns, side, rows).copy().max(axis=1)
    bare = tiles[tiles < 0.6 * tiles.max()]
    grain = quantile(bare if bare.size > tiles.size / 10 else tiles, 0.5)
    return min(255, max(MIN_FLOOR, round(1.2 * grain + 3)))
