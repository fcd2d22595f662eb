"""The other readings of a field: clusters of its marks, at each of the pen finder's cut-offs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, as_grey
from inkgate.signature.choosing.silhouettes import Silhouettes, silhouettes_of, unlikeness
from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.handwriting import MIN_PIXELS, Handwriting
from inkgate.signature.cleaning.levels import Levels
from inkgate.signature.cleaning.lifting import lift
from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.cleaning.strokes import (
    LENIENT,
    STRICT,
    SURE,
    USUAL,
    CutOff,
    first_cut_off,
    pen_strokes,
)
from inkgate.signature.ink import Ink
from inkgate.signature.layout import is_too_large
from inkgate.signature.pictures.removed import picture_of_choice
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import (
    DARKEST_SHADE,
    MOST_UNLIKE,
    NARROWEST_GAP,
    PALEST_SHADE,
    PER_LOG_CLEARANCE,
    SAME_CLUSTER,
    SHORTLIST,
    SLIP_SHORTLIST,
    WIDEST_GAP,
)

UNCROSSED = CutOff(USUAL.seed, 40, 255, reach=0)  # for what is left once type is taken out


@dataclass(frozen=True, eq=False)
class Candidate:
    marks: Marks
    cluster: Cluster
    clearance: float  # its gap to the nearest other writing

    def shared_area(self, other: "Candidate") -> int:
        (x, y, w, h), (u, v, s, t) = self.cluster.box, other.cluster.box
        return max(0, min(x + w, u + s) - max(x, u)) * max(0, min(y + h, v + t) - max(y, v))

    def overlaps(self, other: "Candidate") -> bool:
        return 2 * self.shared_area(other) > min(self.shared_area(self), other.shared_area(other))

    def is_like(self, other: "Candidate") -> bool:
        less, more = sorted((self.cluster.ink, other.cluster.ink))
        larger = max(self.shared_area(self), other.shared_area(other))
        return less > SAME_CLUSTER * more and self.shared_area(other) > SAME_CLUSTER * larger


class Candidates:
    """The candidates in one scan. Nothing is computed until it is asked for."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def shortlist(self, references: Silhouettes) -> dict[Candidate, float]:
        """Returns the few that are worth matching, with their unlikeness, the likeliest first."""
        if not self._all:
            return {}
        unlike = unlikeness(self._silhouettes, references)
        clear = np.clip([each.clearance for each in self._all], NARROWEST_GAP, WIDEST_GAP)
        # On a slip the first is the scan's own ink, and another must promise more.
        tried = [] if self._scan.crowded else self._all[:1]
        limit = min(MOST_UNLIKE, unlike[0]) if tried else MOST_UNLIKE
        most = SLIP_SHORTLIST if tried else SHORTLIST
        chosen: dict[Candidate, float] = {}
        for index in np.argsort(unlike - PER_LOG_CLEARANCE * np.log(clear), kind="stable"):
            candidate, wanted = self._all[index], unlike[index] < limit and len(chosen) < most
            if wanted and not any(map(candidate.is_like, [*tried, *chosen])):
                chosen[candidate] = unlike[index]
        return chosen

    def ink_of(self, candidate: Candidate) -> Ink | None:
        writing = lift(self._handwriting, candidate.marks, candidate.cluster)
        return finish(writing) if writing else None

    def scan_of(self, candidate: Candidate) -> Scan:
        """Returns the scan with this candidate, which must have ink, as its signature."""
        writing = lift(self._handwriting, candidate.marks, candidate.cluster)
        assert writing
        picture = picture_of_choice(self._scan.picture, self._handwriting, writing)
        return replace(self._scan.of_writing(self._handwriting, writing), picture=picture)

    @cached_property
    def _handwriting(self) -> Handwriting:
        return self._scan.handwriting()

    @cached_property
    def _silhouettes(self) -> Silhouettes:
        return silhouettes_of([each.cluster for each in self._all])

    @cached_property
    def _all(self) -> list[Candidate]:
        if not self._scan.place:  # it was queued before an upgrade
            return []
        return [
            candidate
            for marks in filter(None, map(Marks.of, self._strokes()))
            for candidate in _candidates(marks)
            if not (self._scan.crowded and is_too_large(candidate.cluster))
        ]

    def _strokes(self) -> Iterator[Flags]:
        """Yields the pen's strokes by each way of reading the field, the scan's own first."""
        chances, crossed = self._handwriting.chances, self._handwriting.crossed
        if self._scan.plain:
            yield chances > 0
            return
        for cut_off in dict.fromkeys([first_cut_off(chances), USUAL, LENIENT, STRICT]):
            yield pen_strokes(chances, cut_off)
        if self._scan.crowded:  # the rest would cost a form more than they find
            return
        sure = chances > SURE
        yield pen_strokes(chances * (sure | _in_the_pens_shade(self._handwriting)), USUAL)
        if crossed.any():
            yield pen_strokes(chances * (sure | ~crossed), UNCROSSED)


def _in_the_pens_shade(handwriting: Handwriting) -> Flags:
    """Finds the ink that is about as dark as the pen's.

    Type is often darker than the pen, and a stamp or a fold paler.
    """
    size, sure = handwriting.chances.shape[::-1], handwriting.chances > SURE
    small = cv2.resize(handwriting.darkness, size, interpolation=cv2.INTER_AREA)
    shades = as_grey(cv2.dilate(small, NEIGHBOURS))
    pen = Levels(shades, sure & ~handwriting.crossed).quantile(0.8)
    return (shades > PALEST_SHADE * pen) & (shades < DARKEST_SHADE * pen)


def _candidates(marks: Marks) -> Iterator[Candidate]:
    """Yields all the writing, then each cluster in it that could be a signature.

    A date may stand closer to a name than the name's own words do. So each half of a cluster is
    also tried with each half of the other.
    """
    yield Candidate(marks, marks.without_crumbs(), WIDEST_GAP)
    waiting = [marks.whole]
    while waiting:
        if (cluster := waiting.pop()).gap < NARROWEST_GAP:
            continue
        for half, other in (cluster.halves, cluster.halves[::-1]):
            if half.ink > 2 * MIN_PIXELS:
                waiting.append(half)
                yield Candidate(marks, half, cluster.gap)
                parts = other.halves if other.gap > max(NARROWEST_GAP, cluster.gap / 4) else ()
                yield from (Candidate(marks, half.joined(part), other.gap) for part in parts)
