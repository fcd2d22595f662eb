"""Where a probe differs from the references, for an operator to look at."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.ink import Ink
from inkgate.signature.matchers.strokes import StrokeMatcher


def departures(references: Sequence[Ink], probe: Ink) -> NDArray[np.float32]:
    """Rows of x, y in the probe's pixels, and an amount from 0 (seen before) to 1 (unlike any)."""
    matcher = StrokeMatcher()
    known = np.vstack([matcher.describe(ink).shapes for ink in references])
    strokes = matcher.describe(probe)
    nearest = [np.linalg.norm(known - shape, axis=1).min() for shape in strokes.shapes]
    amounts = np.interp(nearest, [0.45, 0.8], [0, 1])
    return np.column_stack([strokes.pixels, amounts]).astype(np.float32)
