"""Where a probe differs from the references, for an operator to look at."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.features import reference_of
from inkgate.signature.ink import Ink
from inkgate.signature.strokes import Pairing, References, Strokes, orient, orient_together, pair
from inkgate.signature.tuning import FAMILIAR, FOREIGN


def departures(references: Sequence[Ink], probe: Ink) -> NDArray[np.float32]:
    """Rows of x, y in the probe's pixels, and an amount from 0 (seen before) to 1 (unlike any)."""
    known = References.of(orient_together([reference_of(ink).strokes for ink in references]))
    strokes = orient(known, Strokes.of(probe))
    amounts = amounts_of(pair(known, strokes))
    pixels = strokes.tracing.ink_pixels
    return np.column_stack([pixels.real, pixels.imag, amounts]).astype(np.float32)


def amounts_of(pairing: Pairing) -> NDArray[np.float64]:
    return np.asarray(np.interp(pairing.forward.min(axis=0), [FAMILIAR, FOREIGN], [0, 1]))
