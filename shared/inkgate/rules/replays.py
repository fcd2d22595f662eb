"""Which of a subject's earlier signatures are remembered, so that a copy is known."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum

from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look
from inkgate.rules.visits import Visit
from inkgate.vocabulary import Outcome


class FingerprintKind(StrEnum):
    """Why a fingerprint is remembered, which says for how long."""

    REFERENCE = "reference"  # or a disputed signature
    ACCEPTED = "accepted"
    UNACCEPTED = "unaccepted"
    SHADOW = "shadow"  # known only in shadow, or it would be a copy when it came in earnest


# These bound the time of a verification. Each kind has its own allowance, because anyone can
# send probes that are not accepted. References are remembered for as long as the subject exists.
KEPT = {
    FingerprintKind.ACCEPTED: 1000,
    FingerprintKind.UNACCEPTED: 200,
    FingerprintKind.SHADOW: 200,
}


def fingerprint_kind(look: Look, finding: Finding, visit: Visit) -> FingerprintKind | None:
    """Returns how to remember a look. A copy is not: a flood of them would push others out."""
    if look.replay:
        return None
    if visit.disputed:
        return FingerprintKind.REFERENCE
    if visit.shadow:
        return FingerprintKind.SHADOW
    return (
        FingerprintKind.ACCEPTED
        if finding.outcome is Outcome.ACCEPTED
        else FingerprintKind.UNACCEPTED
    )


def forgotten(newest_first: Iterable[tuple[str, FingerprintKind]]) -> Iterator[str]:
    """Yields the names of the fingerprints that are past their kind's allowance."""
    seen = Counter[FingerprintKind]()
    for name, kind in newest_first:
        seen[kind] += 1
        if kind in KEPT and seen[kind] > KEPT[kind]:
            yield name
