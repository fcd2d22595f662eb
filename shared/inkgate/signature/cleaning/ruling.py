"""Where strokes cross a printed line the pen finder is in doubt, but the line stays straight."""

import math

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Flags, Grey, Integers
from inkgate.signature.cleaning.regions import Regions
from inkgate.signature.compiled import Row, compiled

MIN_VOTES = 30  # suspect pixels in one straight row: a printed line sticks out of the writing
MIN_LENGTH = 150  # a letter's stem can be as straight, but is shorter
MIN_CLEAR = 60  # pixels along the line at which nothing touches it
MAX_WAVER = 0.22  # pixels: the median distance of its middle from a ruler. A hand's is more
REACH = 6  # pixels to either side
CROSS = 10, 40  # pixels high
OFF_DIAGONAL = 0.27  # of a cross's size
MAX_LINES, MAX_MARKS, MAX_VOTERS = 6, 200, 2000
_TURNS = np.exp(-1j * np.pi * np.arange(360) / 360).astype(np.complex64)


def ruled(relief: Grey, inked: Flags, suspect: Flags) -> Flags:
    """The pixels of printed lines, except where a stroke meets them. Lines are found by Hough."""
    found, voters = np.zeros_like(inked), np.flatnonzero(inked & suspect)
    if len(voters) <= MIN_VOTES:
        return found
    # A line that stands out among all the voters stands out in a sample too.
    share = min(1, MAX_VOTERS / len(voters))
    if share < 1:
        voters = np.random.default_rng(0).choice(voters, MAX_VOTERS, replace=False)
    polled, places = _places(voters, inked), _places(pixels := np.flatnonzero(inked), inked)
    reach = math.ceil(math.hypot(*inked.shape))
    votes = _hough(polled, reach)
    for _ in range(MAX_LINES):
        angle, distance = divmod(int(votes.argmax()), votes.shape[1])
        if votes[angle, distance] <= share * MIN_VOTES:
            break
        # The real part is across the line, and the imaginary part along it.
        aligned, theirs = (each * _TURNS[angle] - (distance - reach) for each in (places, polled))
        near, spent = np.flatnonzero(np.abs(aligned.real) < REACH), np.abs(theirs.real) < REACH
        votes -= _hough(polled[spent], reach)
        polled = polled[~spent]
        on_it = _on_the_line(aligned[near], relief.take(pixels[near]).astype(float))
        found.put(pixels[near[on_it]], True)
    return found | _crosses(inked & ~found) if found.any() else found


def _places(pixels: Integers, of: Flags) -> np.ndarray:
    rows, columns = np.divmod(pixels, of.shape[1])
    return np.asarray(columns + 1j * rows, np.complex64)


@compiled
def _hough(places: Row[np.complex64], reach: int) -> NDArray[np.int16]:
    """For each angle, how many lie on the line at each distance from -reach to reach."""
    votes = np.zeros((len(_TURNS), 2 * reach + 1), np.int16)
    for angle in range(len(_TURNS)):
        turn, middle = _TURNS[angle], np.float32(reach + 0.5)
        for place in places:
            votes[angle, np.uint32(place.real * turn.real - place.imag * turn.imag + middle)] += 1
    return votes


def _on_the_line(aligned: np.ndarray, weights: np.ndarray) -> Flags:
    across, step = aligned.real, np.rint(aligned.imag - aligned.imag.min()).astype(np.intp)
    ink, count = np.bincount(step, weights), np.bincount(step)
    middles = np.bincount(step, weights * across) / np.maximum(ink, 1)
    width = np.median(count[count > 0])
    clear = (count > 0) & (count <= width + 1) & (np.abs(middles) < REACH / 2)
    for tolerance in (1, 0.5):
        if np.count_nonzero(clear) < MIN_CLEAR or np.ptp(np.flatnonzero(clear)) < MIN_LENGTH:
            return np.zeros(step.size, bool)
        along = np.arange(clear.size) - np.flatnonzero(clear).mean()
        slope = along[clear] @ middles[clear] / (along[clear] @ along[clear])
        ruler = middles[clear].mean() + slope * along
        waver = np.abs(middles - ruler)
        straight, clear = np.median(waver[clear]) < MAX_WAVER, clear & (waver < tolerance)
    within = np.abs(across - ruler[step]) < width / 2 + 0.6
    touching = ~within & (np.abs(across - ruler[step]) < width / 2 + 2)
    return np.asarray(straight & within & (np.bincount(step, touching)[step] == 0))


def _crosses(inked: Flags) -> Flags:
    """The X that says where to sign: small, alone, and all of it on its own two diagonals."""
    marks = Regions(inked)
    corners, sizes = marks.boxes()
    heights, widths = sizes.T
    found = (heights >= min(CROSS)) & (heights <= max(CROSS))
    found &= (widths > 0.6 * heights) & (widths < 1.2 * heights)
    found[MAX_MARKS:] = False
    mark, places = marks.places_in(found)
    y, x = ((places - corners[mark] + 0.5) / sizes[mark] - 0.5).T
    found[mark[np.abs(np.abs(x) - np.abs(y)) >= OFF_DIAGONAL]] = False
    quarters = np.bincount(4 * mark + (x > 0) + 2 * (y > 0), minlength=4 * len(found))
    return marks.pixels_of(found & (quarters.reshape(-1, 4).min(axis=1) > marks.sizes / 6))
