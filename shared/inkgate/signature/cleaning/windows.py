"""Which part of a page to look at, and how closely. Boxes are left, top, right, bottom."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, Integers, as_grey
from inkgate.signature.cleaning.grouping import diagonal

VIEW_PIXELS = 560_000  # the most that is cleaned at once: an A4 page at 75 dpi
CONTEXT = 0.35  # of the writing's diagonal, added all round for a close look
MIN_CONTEXT = 48  # pixels of the view before
CRAMPED = 0.25  # with less room than this, the window may have cut off another word


@dataclass(frozen=True, eq=False)
class Window:
    page: Grey
    box: Integers
    focus: Integers  # what the look before saw, and this one is for
    depth: int = 0

    @classmethod
    def whole(cls, page: Grey) -> "Window":
        return cls(page, _all_of(page), _all_of(page))

    @property
    def size(self) -> Integers:
        return self.box[2:] - self.box[:2]

    @cached_property
    def step(self) -> int:
        """Page pixels to a side of a view's pixel. A power of two, because halving is fast."""
        width, height = self.size.tolist()
        step = 1
        while width * height > VIEW_PIXELS * step**2 and min(width, height) >= 2 * step:
            step *= 2
        return step

    def view(self) -> Grey:
        left, top = self.box[:2].tolist()
        width, height = (side - side % self.step for side in self.size.tolist())
        view = self.page[top : top + height, left : left + width]
        for _ in range(self.step.bit_length() - 1):
            view = as_grey(cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return view

    def on_page(self, boxes: Integers) -> Integers:
        return np.asarray(boxes * self.step + self.box.take((0, 1, 0, 1)))

    def intruders(self, boxes: Integers) -> Flags:
        """Marks of the view that run in from outside and miss the focus, as a box's corner does."""
        boxes = self.on_page(boxes)
        apart = (boxes[:, :2] >= self.focus[2:]) | (boxes[:, 2:] <= self.focus[:2])
        return np.asarray(self._near_cut(boxes, 3 * self.step) & apart.any(axis=1))

    def closer(self, writing: Integers) -> "Window | None":
        """A better window for this writing: one with more detail, or one that does not cut it."""
        cramped = self.depth > 0 and self._near_cut(writing, CRAMPED * diagonal(writing))
        if self.step == 1 and not cramped:
            return None
        context = max(MIN_CONTEXT * self.step, round(CONTEXT * diagonal(writing)))
        box = writing + context * np.array([-1, -1, 1, 1])
        closer = Window(self.page, box.clip(0, self.page.shape[::-1] * 2), writing, self.depth + 1)
        # A box or a line stands out in a narrower window, as it does not on a whole page of print.
        narrower = 2 * np.prod(closer.size) < np.prod(self.size)
        return closer if cramped or narrower or closer.step < self.step else None

    def _near_cut(self, boxes: Integers, distance: float) -> Flags:
        """Near a side of the window that is not the edge of the page."""
        near = (np.abs(boxes - self.box) < distance) & (self.box != _all_of(self.page))
        return np.asarray(near.any(axis=-1))


def _all_of(page: Grey) -> Integers:
    return np.array([0, 0, *page.shape[::-1]])
