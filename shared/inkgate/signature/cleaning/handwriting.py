"""All that may be handwriting in a field, before anything is chosen from it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, as_grey
from inkgate.signature.cleaning.levels import Levels
from inkgate.signature.cleaning.lighting import MIN_FLOOR, against_paper, ground_brush
from inkgate.signature.cleaning.pen_finder import PenMap
from inkgate.signature.cleaning.strokes import EVEN, LENIENT, first_cut_off, ruled
from inkgate.signature.cleaning.view import View
from inkgate.signature.images import enlarged, grey_of, resized, widened, window_round

MIN_PIXELS = 40  # of the view: fewer are a speck or a scrap of print
FRINGE = 0.25  # of the pen's darkness: paler pixels are paper
MARGIN, TAIL = 24, 6  # pixels of the view: a pale stroke may run on past what was found
BLOT, BLOT_REACH = 150, 20  # no stroke shows on a ground this dark; pixels of the view round it
MAX_DETAIL, MAX_PIXELS = 8, 4_000_000  # of the scan's pixels: to one of the view's, and in all


@dataclass(frozen=True, eq=False)
class Handwriting:
    """Images of the ink within `box`. The first has the scan's detail, the rest the view's."""

    darkness: Grey  # against the paper nearby, and 0 far from any possible stroke
    chances: Grey  # that ink is a pen's, of 255, and 0 on bare paper
    crossed: Flags  # where the pen finder sees other ink as well
    near_blot: Flags  # ink beside a dark patch
    box: tuple[int, int, int, int]  # in the field's pixels: left, top, right, bottom
    floor: int  # the paper's grain is no darker than this


def gather(view: View, found: PenMap) -> Handwriting | None:
    """Collects the ink round the pen's strokes. Returns None if no ink is surely a pen's."""
    grey = grey_of(view.darkness)
    relief = as_grey(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, ground_brush(view.run)))
    pen, strong = found.pen, relief > max(MIN_FLOOR, relief.max() // 3)
    seeds = first_cut_off(np.maximum(pen, 1) * strong).seed, LENIENT.seed
    sure, possible = ((pen > seed) & (relief > MIN_FLOOR) for seed in seeds)
    if np.count_nonzero(sure) < MIN_PIXELS:
        return None
    bounds = cv2.boundingRect(possible.view(np.uint8))
    rows, columns = window = window_round(bounds, MARGIN, grey.shape)
    inked = relief[window] > max(MIN_FLOOR, int(FRINGE * Levels(relief, sure).quantile(0.75)))
    crossed = inked & (found.other[window] > EVEN)
    chances = np.maximum(pen[window], 1) * inked
    chances[inked & ruled(chances)] = 1

    to_page = np.tile(np.divide(view.page.shape[1::-1], grey.shape[::-1]), 2)
    corners = np.rint(to_page * (columns.start, rows.start, columns.stop, rows.stop))
    left, top, right, bottom = map(int, corners)
    crop = grey_of(view.page[top:bottom, left:right])
    while crop.size > min(MAX_PIXELS, MAX_DETAIL * inked.size):
        crop = resized(crop, 0.5)  # any other ratio would blur the strokes' edges unevenly
    run = view.run * math.sqrt(crop.size / inked.size)
    blots = grey[window] - relief[window] > BLOT
    darkness, floor = against_paper(crop, ~widened(inked | blots), run)
    darkness *= (darkness > floor) & enlarged(widened(chances > LENIENT.doubtful, TAIL), crop.shape)

    near_blot = inked & widened(blots, BLOT_REACH)
    return Handwriting(darkness, chances, crossed, near_blot, (left, top, right, bottom), floor)
