"""Binary morphology on 64 pixels at once, each a bit of one word."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Grey, Integers, as_grey
from inkgate.signature.compiled import Table, vectorised

MARGIN = 20  # pixels of paper all round: no element or growth may reach as far
_WORD = 64


@dataclass(frozen=True, eq=False)
class Bits:
    """One image or several of one size, a row of words each. Elements are rows of x + iy."""

    words: NDArray[np.uint64]
    stride: int  # pixels in a padded row

    @classmethod
    def of(cls, binary: Grey) -> Self:
        right = 2 * MARGIN + -(binary.shape[1] + 2 * MARGIN) % _WORD  # the next row's left, too
        padded = as_grey(cv2.copyMakeBorder(binary, MARGIN, MARGIN, 0, right, cv2.BORDER_CONSTANT))
        return cls(np.packbits(padded, bitorder="little").view("<u8")[None], padded.shape[1])

    def eroded(self, elements: np.ndarray) -> Self:
        """An image for each element, from the one image or from the one in the same place."""
        return replace(self, words=_erode(self.words, offsets_of(elements, self.stride)))

    def dilated(self, elements: np.ndarray) -> Self:
        return replace(self, words=~replace(self, words=~self.words).eroded(-elements).words)

    def areas(self) -> Integers:
        return np.asarray(np.bitwise_count(self.words).sum(axis=1, dtype=np.intp))


def offsets_of(elements: np.ndarray, stride: int) -> Integers:
    """From each one's anchor to its pixels, in a flattened image."""
    return np.asarray(np.rint(elements.imag) * stride + np.rint(elements.real), np.intp)


@vectorised
def _erode(images: Table[np.uint64], offsets: Table[np.intp]) -> NDArray[np.uint64]:
    eroded = np.empty((len(offsets), images.shape[1]), np.uint64)
    for element in range(len(offsets)):
        image, left = images[element % len(images)], eroded[element]
        for word in range(len(left)):
            left[word] = image[word]
        for offset in offsets[element]:
            words, shift = offset // _WORD, np.uint64(offset % _WORD)
            source, target = image[max(words, 0) :], left[max(-words, 0) :]
            for word in range(min(len(source) - 1, len(target))):
                rest = source[word + 1] << np.uint64(1) << (np.uint64(_WORD - 1) - shift)
                target[word] &= source[word] >> shift | rest
    return eroded
