"""Darkness relative to the paper nearby, which takes out paper colour, shadows and lid borders."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, as_grey, quantile

CELL = 8  # pixels a side in the rough survey of the light
PEN_CELLS = 5  # wider than a pen's stroke, so that a closing of this size leaves only paper
BLOT_CELLS = 15  # and this is wider than a marker pen's
BLOT_SHADE = 0.7  # a patch this much darker than its surroundings is ink, not shadow
BLOT_EDGE = 0.25  # if the light falls by this share from one cell to the next
EVEN_LIGHT = 0.93  # dim paper over the brightest, on clean scans
LID_SHADE = 0.22  # under this share of the brightest paper lies the lid, where noise is all
BARE = 0.6  # of the darkest mark: a paler tile is taken to hold no ink
MIN_PATTERN = 0.03  # of the page
DITHERED = 150  # of 255: no paper's grain or pattern is this dark
LONE_DOTS = 0.25  # of the black pixels in a row
MIN_FLOOR = 9  # of 255: JPEG ripples on flawless paper stay below it


@dataclass(frozen=True, eq=False)
class Sheet:
    darkness: Grey  # 0 is paper, 255 is black
    brightness: float  # of the paper, 0 to 1
    floor: int  # the paper's own grain or pattern is no darker than this


def flatten(page: Grey) -> Sheet:
    sheet = _flatten(page)
    # Black dots stand for greys, and a blur gives the greys back.
    if sheet.floor > DITHERED or _stippled(page[::CELL]):
        return _flatten(as_grey(cv2.GaussianBlur(page, (7, 7), 1.3)))
    return sheet


def _stippled(rows: Grey) -> bool:
    """Most of the black is lone dots. On pure white paper, dithering leaves no grain to go by."""
    if np.count_nonzero(rows + 1 > 1):  # only black and white wrap round to under 2
        return False
    black = rows.ravel() == 0
    lone = black[1:-1] & ~(black[:-2] | black[2:])
    return bool(lone.sum() > LONE_DOTS * black.sum())


def _flatten(page: Grey) -> Sheet:
    # The last row and column are sampled too, since a border may be one pixel wide.
    rows, columns = (np.minimum(np.arange(0, side + CELL, CELL), side - 1) for side in page.shape)
    samples = page.take(rows, axis=0).take(columns, axis=1)
    rough = _closed(samples, PEN_CELLS)
    # A fold or a broad streak is as narrow as a stroke, but runs from edge to edge.
    rough = np.minimum(rough, _bands(samples, samples, 3))
    brightest = int(rough.max())
    paper = quantile(samples, 0.6)
    # A few dim cells are only a stroke that touches the edge.
    if np.count_nonzero(rough < EVEN_LIGHT * brightest) < max(rough.shape) / 2:
        # Saturating arithmetic: whatever is brighter than the paper becomes 0.
        darkness = as_grey(cv2.addWeighted(page, -255 / max(paper, 1), page, 0, 255))
    else:
        darkness = _under_uneven_light(page, rough)
        paper = quantile(rough[rough >= brightest / 2], 0.5)
    return Sheet(darkness, paper / 255, floor_of(darkness))


def _under_uneven_light(page: Grey, rough: Grey) -> Grey:
    """A closing follows the edge of a shadow or a lid exactly, where a blur would leave a rim."""
    paper = _closed(as_grey(cv2.blur(page, (3, 3))), PEN_CELLS * CELL + 1)
    _fill_blots(paper, rough)
    paper = np.minimum(paper, _bands(page[::CELL], page[:, ::CELL], CELL + 1))

    # At a sharp edge the darker side's light is the safe guess.
    paper = as_grey(cv2.erode(paper, np.ones((5, 5), np.uint8)))
    darkness = ~as_grey(cv2.divide(page, paper, scale=255))
    lit = paper > LID_SHADE * rough.max()
    darkness *= lit
    # The closing rides on the brightest grain, which leaves plain paper a little dark.
    bias = quantile(darkness[::CELL, ::CELL], 1 - 0.6 * lit.mean() - 1e-9)
    return as_grey(cv2.addWeighted(darkness, 1, darkness, 0, -bias))


def _fill_blots(paper: Grey, rough: Grey) -> None:
    """In place. A marker's ink is too broad for the closing, but has an edge, unlike a shadow."""
    surroundings = as_grey(cv2.erode(_closed(rough, BLOT_CELLS), np.ones((3, 3), np.uint8)))
    step = cv2.dilate(rough, np.ones((3, 3), np.uint8)) - rough
    if ((rough < BLOT_SHADE * surroundings) & (step > BLOT_EDGE * surroundings)).any():
        light = cv2.resize(surroundings, paper.shape[::-1])
        blots = (paper < cv2.convertScaleAbs(light, alpha=BLOT_SHADE)).view(np.uint8)
        cv2.copyTo(light, cv2.dilate(blots, np.ones((5, 5), np.uint8)), paper)


def _bands(rows: Grey, columns: Grey, narrowest: int) -> Grey:
    """The light that bands across the whole page leave, from some of its rows and columns."""
    across = _closed(rows.max(axis=0, keepdims=True), narrowest)
    return np.minimum(across, _closed(columns.max(axis=1, keepdims=True), narrowest))


def _closed(image: Grey, size: int) -> Grey:
    """Padded with its own edge, so that a dark border of any width counts as background."""
    padded = cv2.copyMakeBorder(image, size, size, size, size, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
    return as_grey(closed)[size:-size, size:-size]


def floor_of(darkness: Grey) -> int:
    """A little above the darkest pixel of a typical tile that holds no ink."""
    side = max(1, min(CELL, min(darkness.shape) // 24))
    cells = _darkest(darkness, side)
    tiles = _darkest(cells, min(2, *cells.shape))
    darkest = int(tiles.max())
    bare = tiles[tiles < BARE * darkest]
    bare = bare if bare.size > tiles.size / 10 else tiles
    # Grain is everywhere, which the halo round blurred strokes is not.
    grain = min(quantile(bare, 0.5), 3 * quantile(bare, 0.2) + 2 * MIN_FLOOR)
    # A rosette covers only part of the page, but leaves no cell of that part clean.
    patch = cv2.erode(cells, np.ones((PEN_CELLS, PEN_CELLS), np.uint8), borderValue=(0,))
    pattern = (patch > 2 * grain + MIN_FLOOR) & (cells < BARE * darkest)
    if np.count_nonzero(pattern) > MIN_PATTERN * cells.size:
        # Paper shows between a pattern's lines, but not in the halo of blurred or broad strokes.
        peak = quantile(cells[pattern], 0.7)
        if quantile(~_darkest(~darkness, side)[pattern], 0.5) < peak / 4:
            grain = peak
    return min(255, max(MIN_FLOOR, round(1.2 * grain + 3)))


def _darkest(image: Grey, side: int) -> Grey:
    """Of each square. Both reductions run over whole rows, which NumPy does fastest."""
    for _ in range(2):
        rows = image.shape[0] // side
        image = image[: rows * side].reshape(rows, side, -1).max(axis=1).T.copy()
    return image
