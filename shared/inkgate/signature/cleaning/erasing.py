"""Rubbing out a printed line while keeping the strokes that cross it."""

from dataclasses import replace

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, quantile
from inkgate.signature.cleaning.lines import Line

_LEANS = np.array([-2, -1.4, -0.9, -0.45, 0, 0.45, 0.9, 1.4, 2])  # columns a row, of a stroke
MIN_STRETCH = 25  # pixels: longer than a letter's foot
SOLID = 0.7  # share of a line in such stretches
PALE = 5  # of 255
DARKER = 1.25  # ink this much darker than the line shows through it, as on ruled paper


def erase_line(darkness: Grey, line: Line) -> Line:
    """In place. A pixel keeps the ink that lies on both sides of it. Returns its true ends."""
    columns = np.arange(line.start, line.stop)
    depth = round(line.thickness) + 1
    # Rounded off-centre, or a level line between two rows would flit from one to the other.
    first = np.floor(line.row_at(columns) - depth / 2 + 1.1).astype(np.intp)
    rows = np.clip(first + np.arange(-2, depth + 2)[:, None], 0, darkness.shape[0] - 1)
    strip = darkness[rows, columns]
    # A soft line has a pale fringe, which must go too or it would pass for ink on both sides.
    top, bottom = (int(quantile(strip[row], 0.4) < PALE) for row in (1, -2))
    rows, strip = rows[top : len(rows) - bottom], strip[top : len(rows) - bottom]
    depth = len(strip) - 2
    above, band, below = strip[0], strip[1:-1], strip[-1]

    places = np.arange(columns.size)
    down = np.arange(1, depth + 1)[:, None]
    bridge = np.zeros_like(band)
    for lean in _LEANS:
        entering = above.take(places - np.rint(lean * down).astype(np.intp), mode="clip")
        leaving = below.take(places + np.rint(lean * down[::-1]).astype(np.intp), mode="clip")
        np.maximum(bridge, np.minimum(entering, leaving), out=bridge)
    under = _under(band, line)
    kept = (band > DARKER * line.darkness + 10) | ~under
    darkness[rows[1:-1], columns] = np.where(kept, band, np.minimum(band, bridge))
    return replace(line, start=columns[under][0], stop=columns[under][-1] + 1)


def _under(band: Grey, line: Line) -> Flags:
    """All columns but those past the ends of a solid line, where a label or flourish may stand."""
    inked = (band.max(axis=0, keepdims=True) > line.darkness / 3).view(np.uint8)
    stretches = cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones((1, MIN_STRETCH), np.uint8))
    broken = stretches.mean() <= SOLID
    return np.asarray(broken | (cv2.dilate(stretches, np.ones((1, 5), np.uint8))[0] > 0))
