"""Sets of pixels, as runs along the rows. Little of a page is ink, so this saves most work."""

import numpy as np

from inkgate.signature.arrays import Flags, Grey, Integers
from inkgate.signature.compiled import Row, Table, compiled

Runs = Table[np.int32]
# Times a word with one byte set, its top byte is that byte's place.
_PLACE_OF_BYTE = np.uint64(0x0001020304050607)


def runs_of(pixels: Flags) -> Runs:
    """In reading order, a line for each: its row, its first column, and the one after its last."""
    height, width = pixels.shape
    padded = np.zeros((height, width + 8 - width % 8), bool)
    padded[:, :width] = pixels
    return _runs(padded.view("<u8"))


@compiled
def _runs(words: Table[np.uint64]) -> Runs:
    """Eight pixels to a word, and none in the last place of a row."""
    edges, count = np.empty((words.size * 4, 3), np.int32), 0
    for row in range(len(words)):
        before = np.uint64(0)
        for column in range(words.shape[1]):
            word = words[row, column]
            changes, before = word ^ (word << np.uint64(8) | before), word >> np.uint64(56)
            while changes:
                rest = changes & (changes - np.uint64(1))
                place = np.intp((changes - rest) * _PLACE_OF_BYTE >> np.uint64(56))
                edges[count // 2, 0], edges[count // 2, 1 + count % 2] = row, 8 * column + place
                changes, count = rest, count + 1
    return edges[: count // 2]


class Levels:
    """How many of an image's pixels have each value."""

    def __init__(self, image: Grey, where: Flags | None = None) -> None:
        if where is None:
            image, runs = image.reshape(1, -1), np.array([[0, 0, image.size]], np.int32)
        else:
            runs = runs_of(where)
        self.counts = _count_levels(image, runs)

    def quantile(self, share: float) -> int:
        """The nearest rank."""
        return _nearest_rank(self.counts, share)


@compiled
def _count_levels(image: Table[np.uint8], runs: Runs) -> Integers:
    counts = np.zeros(256, np.intp)
    for run in range(len(runs)):
        for column in range(runs[run, 1], runs[run, 2]):
            counts[image[runs[run, 0], column]] += 1
    return counts


@compiled
def _nearest_rank(counts: Row[np.intp], share: float) -> int:
    rank = int(share * sum(counts))
    for level in range(len(counts)):
        rank -= counts[level]
        if rank < 0:
            return level
    return 0
