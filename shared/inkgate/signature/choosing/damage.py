"""Whether a probe that fits poorly holds the references' strokes after all.

If it does, it is the customer's own signature, spoilt on its way here, and must not be rejected.
Nothing here raises a score, so a forger gains no acceptance by it.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Grey, as_grey
from inkgate.signature.comparison import Fit
from inkgate.signature.images import tight
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import FINDER
from inkgate.signature.matchers.strokes import extra_ink, matches
from inkgate.signature.strokes import Strokes
from inkgate.signature.tuning import BODY, EXTRA_INK, FAX_SQUASH, LONG_LINE, REPAIRED_FIT


def is_spoilt(fit: Fit) -> bool:
    model = fit.enrolled.models[FINDER]
    if extra_ink(model, fit.turned) > EXTRA_INK:
        return True
    least = max(REPAIRED_FIT, fit.likeness + 1)
    repaired = (Strokes.of(Ink(darkness)) for darkness in _repairs(fit))
    return any(next(matches(model, each)).score > least for each in repaired)


def _repairs(fit: Fit) -> Iterator[Grey]:
    """Yields the probe's ink with each usual mishap undone."""
    darkness = fit.probe.ink.darkness
    yield as_grey(cv2.flip(darkness, 1))
    flatter = fit.probe.silhouette[0, 0].real > fit.enrolled.silhouettes[:, 0].real.mean()
    wide = darkness.shape[1] > darkness.shape[0]
    taller = math.sqrt(FAX_SQUASH if flatter == wide else 1 / FAX_SQUASH)
    size = math.ceil(darkness.shape[1] / taller), math.ceil(darkness.shape[0] * taller)
    yield as_grey(cv2.resize(darkness, size, interpolation=cv2.INTER_AREA))
    if (rest := _without_long_lines(darkness)) is not None:
        yield rest


def _without_long_lines(darkness: Grey) -> Grey | None:
    """Erases straight lines, such as a palm's on a pad. None if there are none, or little else."""
    body = (darkness > BODY // 2).view(np.uint8)
    length = LONG_LINE * math.hypot(*body.shape)
    lines = cv2.HoughLinesP(body, 1, np.pi / 180, round(0.7 * length), None, length, 2)
    if lines is None:
        return None
    edge = cv2.countNonZero(cv2.morphologyEx(body, cv2.MORPH_GRADIENT, NEIGHBOURS))
    brush = round(4 * cv2.countNonZero(body) / max(1, edge)) + 3  # the pen's width, and a margin
    rest = as_grey(cv2.polylines(body.copy(), list(lines.reshape(-1, 2, 2)), False, (0,), brush))
    # Closing joins up the strokes that the lines crossed, and what stays tiny is their fringe.
    joined = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((brush + 2,) * 2, np.uint8))
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(joined)
    kept = (sizes[:, cv2.CC_STAT_AREA] > 2 * brush**2).take(np.asarray(labels, int)) & (joined > 0)
    return tight(darkness * kept) if np.count_nonzero(kept) > body.sum() / 5 else None
