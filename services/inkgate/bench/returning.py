"""The subject of a load run: one who has come back for years, and so has a full template."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice, repeat
from typing import Self

from inkgate.evaluation.customers import Customer
from inkgate.rules.replays import FingerprintKind
from inkgate.signature import Template, build_template, fingerprint_of, inspect_file
from inkgate.store.subjects import lock_or_add
from inkgate.store.work import Work
from inkgate.templates.building import save_template
from inkgate.templates.fingerprints import keep_fingerprints
from inkgate.templates.references import add_sample, change_references
from inkgate.vocabulary import (
    DEFAULT_REFERENCES,
    MAX_REFERENCES,
    MIN_REFERENCES,
    MatcherName,
    Origin,
)

EARLIER_PROBES = 200
_LEAST_PROBES = 5


@dataclass(frozen=True)
class Returning:
    """One writer, prepared once, to stand behind any number of subjects."""

    references: Sequence[bytes]
    template: Template
    fingerprints: Sequence[bytes]
    probes: Sequence[bytes]  # their other genuine files

    @classmethod
    def of(cls, matcher: MatcherName, customer: Customer) -> Self | None:
        """Prepares a writer, or returns None if too few of their files are usable."""
        files = list(customer.genuine)
        count = min(MAX_REFERENCES, len(files) - _LEAST_PROBES)
        inspected = (inspect_file(file, sample=True) for file in files[:count])
        inks = [each.ink for each in inspected if each.ink]
        if len(inks) < MIN_REFERENCES:
            return None
        # No corpus has so many by one hand, and a repeated one takes as long to search.
        earlier = list(islice(cycle(map(fingerprint_of, inks)), EARLIER_PROBES))
        template = build_template(matcher, inks)
        return cls([ink.to_bytes() for ink in inks], template, earlier, files[count:])

    def enrol(self, work: Work, subject_id: str) -> None:
        subject = lock_or_add(work, subject_id)
        samples = [add_sample(work, subject, ink) for ink in self.references]
        origins = chain([Origin.ENROLLED] * DEFAULT_REFERENCES, repeat(Origin.CONFIRMED))
        change_references(work, subject, added=list(zip(samples, origins, strict=False)))
        save_template(work, subject, self.template)
        subject.enrolled_at = work.now
        earlier = {f"{number:032x}": each for number, each in enumerate(self.fingerprints)}
        keep_fingerprints(work, subject, earlier, FingerprintKind.ACCEPTED)
