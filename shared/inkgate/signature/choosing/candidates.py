"""The other readings of a field: clusters of its marks, at each of the pen finder's cut-offs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkgate.signature.choosing.silhouettes import Silhouettes, silhouettes_of, unlikeness
from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.handwriting import MIN_PIXELS, Handwriting
from inkgate.signature.cleaning.lifting import lift
from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.cleaning.strokes import LENIENT, STRICT, SURE, USUAL, CutOff, pen_strokes
from inkgate.signature.ink import Ink
from inkgate.signature.layout import is_too_large
from inkgate.signature.pictures.removed import picture_of_choice
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import (
    MOST_UNLIKE,
    NARROWEST_GAP,
    PER_LOG_CLEARANCE,
    SAME_CLUSTER,
    SHORTLIST,
    SLACK,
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
    """Of one scan. Nothing is computed until it is asked for."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def shortlist(self, references: Silhouettes) -> list[Candidate]:
        """The few that are worth matching in full, the likeliest first."""
        if not self._all:
            return []
        unlike = unlikeness(self._silhouettes, references)
        clear = np.clip([each.clearance for each in self._all], NARROWEST_GAP, WIDEST_GAP)
        # On a slip the first is the scan's own ink, and another must promise as much.
        tried = [] if self._scan.crowded else self._all[:1]
        limit = min(MOST_UNLIKE, unlike[0] + SLACK) if tried else MOST_UNLIKE
        chosen: list[Candidate] = []
        for index in np.argsort(unlike - PER_LOG_CLEARANCE * np.log(clear), kind="stable"):
            candidate, wanted = self._all[index], unlike[index] < limit and len(chosen) < SHORTLIST
            if wanted and not any(map(candidate.is_like, tried + chosen)):
                chosen.append(candidate)
        return chosen

    def ink_of(self, candidate: Candidate) -> Ink | None:
        writing = lift(self._handwriting, candidate.marks, candidate.cluster)
        return finish(writing) if writing else None

    def scan_of(self, candidate: Candidate) -> Scan:
        """Of a candidate that has ink."""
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
        chances, crossed = self._handwriting.chances, self._handwriting.crossed
        cut_offs = (USUAL,) if self._scan.plain else (USUAL, LENIENT, STRICT)
        readings = [(chances, cut_off) for cut_off in cut_offs]
        if crossed.any() and not self._scan.crowded:  # it would cost a form more than it finds
            readings.append((chances * (~crossed | (chances > SURE)), UNCROSSED))
        strokes = (pen_strokes(*reading) for reading in readings)
        return [
            candidate
            for marks in filter(None, map(Marks.of, strokes))
            for candidate in _candidates(marks)
            if not (self._scan.crowded and is_too_large(candidate.cluster))
        ]


def _candidates(marks: Marks) -> Iterator[Candidate]:
    """All the writing, then each cluster in it that could be a signature.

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
