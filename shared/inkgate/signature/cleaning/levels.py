"""Histograms of greys, and their quantiles."""

import numpy as np

from inkgate.signature.arrays import Flags, Grey


class Levels:
    """How many of an image's pixels have each value."""

    def __init__(self, image: Grey, where: Flags | None = None) -> None:
        self.counts = np.bincount(image.ravel() if where is None else image[where], minlength=256)

    def quantile(self, share: float) -> int:
        """Returns the quantile by the nearest rank, or 0 if there are no pixels."""
        below = self.counts.cumsum()
        return int((below > int(share * below[-1])).argmax())
