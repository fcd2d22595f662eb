"""Which visits' signatures become references, and when."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from inkgate.errors import Refusal
from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look
from inkgate.vocabulary import (
    DEFAULT_REFERENCES,
    MAX_REFERENCES,
    Attestation,
    Outcome,
)

Item = TypeVar("Item")

# A full template gains only by keeping up with a changing hand, and each change costs a build.
REFRESH_AFTER = timedelta(days=30)


def qualifies(look: Look, finding: Finding, learn_from: float) -> bool:
    """By its own score, whatever the visit's other signatures came to."""
    return finding.outcome is Outcome.ACCEPTED and look.score >= learn_from and not look.doubtful


def is_wanted(references: int, last_added_at: datetime, now: datetime) -> bool:
    """Of a signature that nobody spoke for."""
    return references < MAX_REFERENCES or now - last_added_at >= REFRESH_AFTER


def chosen(signatures: Sequence[Item], references: int) -> Sequence[Item]:
    """One sitting's signatures are alike, so a visit gives one, unless the template is thin."""
    return signatures[: max(1, DEFAULT_REFERENCES - references)]


def check_undisputed(attestations: Sequence[Attestation | None]) -> None:
    if Attestation.DISPUTED in attestations:
        raise Refusal("This visit is disputed, so nothing can be learned from it.", "disputed")
