"""Connected strokes, and their clusters by single linkage on the gaps between their hulls."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Floats

MAX_MARKS = 300  # the largest: this bounds the work on a crowded page
# A crumb has under this share of the ink, and lies further off than its share times the second
# number, plus the third, in lengths of the rest. So a dot is kept close by, and an initial further.
CRUMB, CRUMB_REACH, DOT_REACH = 0.1, 4, 0.08
_DIRECTIONS = np.exp(-1j * np.pi * np.arange(8) / 8).astype(np.complex64)[:, None]


@dataclass(frozen=True, eq=False)
class Cluster:
    labels: list[int]
    outlines: list[np.ndarray]  # each mark's edge pixels, as x + iy
    ink: int  # how many those are, which a pen's width does not change
    reach: Floats  # its hull: backwards and forwards along each direction
    gap: float = 0  # between its halves
    halves: tuple["Cluster", ...] = ()  # the one with more ink first

    def joined(self, other: "Cluster", gap: float = 0) -> "Cluster":
        halves = (self, other) if self.ink >= other.ink else (other, self)
        marks = self.labels + other.labels, self.outlines + other.outlines
        reach = np.maximum(self.reach, other.reach)
        return Cluster(*marks, self.ink + other.ink, reach, gap, halves)

    @cached_property
    def extents(self) -> list[float]:
        return list((self.reach[0] + self.reach[1]).tolist())

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        left, top = (-round(side) for side in self.reach[0, ::4].tolist())
        return left, top, round(self.extents[0]), round(self.extents[4])


@dataclass(frozen=True, eq=False)
class Marks:
    labels: np.ndarray  # of each pixel's mark, and 0 on paper
    count: int  # of the labels
    each: list[Cluster]

    @classmethod
    def of(cls, strokes: Flags) -> Self | None:
        count, labels = cv2.connectedComponents(strokes.view(np.uint8))
        if count == 1:
            return None
        inner = cv2.erode(strokes.view(np.uint8), NEIGHBOURS, borderValue=(0,)).view(bool)
        edge = np.flatnonzero(strokes > inner)
        edge = edge[labels.take(edge).argsort(kind="stable")]
        bounds = np.searchsorted(labels.take(edge), np.arange(1, count + 1))
        places = np.empty(len(edge), np.complex64)
        places.imag, places.real = np.divmod(edge, strokes.shape[1])
        along = (_DIRECTIONS * places).real
        reaches = np.maximum.reduceat([-along, along + 1], bounds[:-1], axis=2)
        reaches = np.ascontiguousarray(reaches.transpose(2, 0, 1))
        each = []
        for mark in np.argsort(-np.diff(bounds), kind="stable")[:MAX_MARKS].tolist():
            outline = places[bounds[mark] : bounds[mark + 1]]
            each.append(Cluster([mark + 1], [outline], len(outline), reaches[mark]))
        return cls(labels, count, each)

    @cached_property
    def whole(self) -> Cluster:
        return _linked(list(self.each))

    def without_crumbs(self) -> Cluster:
        cluster = self.whole
        while cluster.halves:
            rest, less = cluster.halves
            share = less.ink / cluster.ink
            if share > CRUMB or cluster.gap < (DOT_REACH + CRUMB_REACH * share) * max(rest.extents):
                break
            cluster = rest
        return cluster


def _linked(clusters: list[Cluster]) -> Cluster:
    """Joins the two nearest until one is left."""
    backwards, forwards = np.stack([each.reach for each in clusters], axis=2)
    gaps = -(backwards[:, :, None] + forwards[:, None]).min(axis=0)
    gaps = np.maximum(gaps, gaps.T.copy())
    np.fill_diagonal(gaps, np.inf)
    for _ in range(len(clusters) - 1):
        a, b = divmod(int(gaps.argmin()), len(gaps))
        clusters[a] = clusters[a].joined(clusters[b], float(gaps[a, b]))
        gaps[a] = gaps[:, a] = np.minimum(gaps[a], gaps[b])
        gaps[a, a] = gaps[b] = gaps[:, b] = np.inf
    return clusters[0]
