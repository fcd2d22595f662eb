"""Where strokes cross a printed line the pen finder is in doubt, but the line stays straight."""

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey

MIN_VOTES = 30  # suspect pixels in one straight row: a printed line sticks out of the writing
MIN_LENGTH = 150  # a letter's stem can be as straight, but is shorter
MIN_CLEAR = 60  # pixels along the line at which nothing touches it
MAX_WAVER = 0.22  # pixels: the median distance of its middle from a ruler. A hand's is more
REACH = 6  # pixels to either side
CROSS = 10, 40  # pixels high
MAX_LINES, MAX_MARKS = 6, 200


def ruled(relief: Grey, inked: Flags, suspect: Flags) -> Flags:
    """The pixels of printed lines, except where a stroke meets them. Lines are found by Hough."""
    found, voters = np.zeros_like(inked), (inked & suspect).astype(np.uint8)
    rows, columns = np.nonzero(inked)
    places, weights = columns + 1j * rows, relief[inked].astype(float)
    for _ in range(MAX_LINES):
        if cv2.countNonZero(voters) <= MIN_VOTES:
            break
        lines = cv2.HoughLines(voters, 1, np.pi / 360, MIN_VOTES)
        if lines is None or not len(lines):
            break
        distance, angle = lines[0].ravel()[:2]
        aligned = places * np.exp(-1j * angle) - distance  # across the line, and along it
        near = np.flatnonzero(np.abs(aligned.real) < REACH)
        voters[rows[near], columns[near]] = 0
        on_it = near[_on_the_line(aligned[near], weights[near])]
        found[rows[on_it], columns[on_it]] = True
    return found | _crosses(inked & ~found) if found.any() else found


def _on_the_line(aligned: np.ndarray, weights: np.ndarray) -> Flags:
    across, step = aligned.real, np.rint(aligned.imag - aligned.imag.min()).astype(np.intp)
    ink, count = np.bincount(step, weights), np.bincount(step)
    middles = np.bincount(step, weights * across) / np.maximum(ink, 1)
    width = np.median(count[count > 0])
    clear = (count > 0) & (count <= width + 1) & (np.abs(middles) < REACH / 2)
    for tolerance in (1, 0.5):
        if np.count_nonzero(clear) < MIN_CLEAR or np.ptp(np.flatnonzero(clear)) < MIN_LENGTH:
            return np.zeros(step.size, bool)
        ruler = np.polyval(np.polyfit(np.flatnonzero(clear), middles[clear], 1), range(clear.size))
        waver = np.abs(middles - ruler)
        straight, clear = np.median(waver[clear]) < MAX_WAVER, clear & (waver < tolerance)
    within = np.abs(across - ruler[step]) < width / 2 + 0.6
    touching = ~within & (np.abs(across - ruler[step]) < width / 2 + 2)
    return np.asarray(straight & within & (np.bincount(step, touching)[step] == 0))


def _crosses(inked: Flags) -> Flags:
    """The X that says where to sign: small, alone, and all of it on its own two diagonals."""
    found = np.zeros_like(inked)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    for label, (left, top, width, height, _) in enumerate(boxes.tolist()[:MAX_MARKS]):
        if label and min(CROSS) <= height <= max(CROSS) and 0.6 < width / height < 1.2:
            box = np.s_[top : top + height, left : left + width]
            y, x = (np.argwhere(labels[box] == label) + 0.5).T / [[height], [width]] - 0.5
            corners = np.bincount((x > 0) + 2 * (y > 0), minlength=4)
            if np.abs(np.abs(x) - np.abs(y)).max() < 0.27 and corners.min() > x.size / 6:
                found[box] |= labels[box] == label
    return found
