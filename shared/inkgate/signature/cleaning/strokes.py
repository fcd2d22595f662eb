"""From each inked pixel's chance of being pen to whole strokes."""

from typing import NamedTuple

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey
from inkgate.signature.images import widened

PLAINLY_NOT, EVEN, SURE = 20, 128, 240  # chances of pen, of 255
RULER, PRINTED = 31, 0.4  # a line is so many pixels long, and this share of it is plainly print
HARDLY_ANY = 0.1  # of the ink
SURE_SEEDS, MIN_SEEDS = 8, 32  # a sure pixel counts as so many, and a stroke needs so many


class CutOff(NamedTuple):
    """The chances of pen, of 255, at which ink is kept."""

    seed: int  # ink is kept only if it is joined to a few pixels above this
    likely: int  # pixels above this are kept
    doubtful: int  # and so is a stretch of unsure ink, if most of it is above this
    reach: int = 3  # pixels: ink twice this near counts as joined, as the letters of a word do


# No one cut-off suits every page, so the references may choose another.
USUAL, STRICT, LENIENT = CutOff(240, 135, 90, 4), CutOff(230, 165, 255), CutOff(170, 60, 25)


def first_cut_off(chances: Grey) -> CutOff:
    """Returns the cut-off to try first. With hardly any print about, doubtful ink is the pen's."""
    printed = np.count_nonzero((chances > 0) & (chances < PLAINLY_NOT))
    return USUAL if printed > HARDLY_ANY * np.count_nonzero(chances) else LENIENT


def pen_strokes(chances: Grey, cut_off: CutOff) -> Flags:
    """Hysteresis thresholding. `chances` is 0 on bare paper.

    Seen closely, a long flat sweep is much like a ruled line. But a sweep fades into doubt and out
    again, while print is plainly print right up to the stroke that it meets.
    """
    pixels, stretch = _parts((chances > 0) & (chances <= SURE))
    votes = np.where(chances.take(pixels) > cut_off.doubtful, 1, -1)
    kept = chances > cut_off.likely
    kept.put(pixels[(np.bincount(stretch, votes) > 0)[stretch]], True)
    seeds = np.maximum(chances > cut_off.seed, (chances > SURE) * np.uint8(SURE_SEEDS))
    return kept & joined_to(seeds, widened(kept, cut_off.reach), MIN_SEEDS)


def ruled(chances: Grey) -> Flags:
    """Finds level or upright lines that are plainly print elsewhere, but not their crossings."""
    inked, lines = (chances > 0).view(np.uint8), np.zeros(chances.shape, bool)
    if np.count_nonzero((chances > 0) & (chances < PLAINLY_NOT)) < PRINTED * RULER:
        return lines
    for ruler in np.ones((1, RULER), np.uint8), np.ones((RULER, 1), np.uint8):
        pixels, line = _parts(cv2.morphologyEx(inked, cv2.MORPH_OPEN, ruler) > 0)
        printed = np.bincount(line, chances.take(pixels) < PLAINLY_NOT) / np.bincount(line).clip(1)
        lines.put(pixels[printed[line] > PRINTED], True)
    strokes = (chances > SURE) | (chances > EVEN) & ~widened(lines)
    crossings = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    return np.greater(widened(lines), crossings)


def joined_to(seeds: Flags | Grey, ink: Flags, least: int) -> Flags:
    """The connected parts of the ink that hold at least so many seeds."""
    (pixels, part), joined = _parts(ink), np.zeros(ink.shape, bool)
    joined.put(pixels, (np.bincount(part, seeds.take(pixels)) >= least)[part])
    return joined


def _parts(ink: Flags) -> tuple[np.ndarray, np.ndarray]:
    """The places of the inked pixels, and the connected part that each is in."""
    pixels = np.flatnonzero(ink)
    return pixels, cv2.connectedComponents(ink.view(np.uint8))[1].take(pixels)
