"""Adding to a subject's references after their enrolment."""

from collections.abc import Sequence

from inkgate.errors import Refusal
from inkgate.vocabulary import MAX_REFERENCES, Concern, Origin

# Bounded, so that operators' mistakes cannot crowd out what was signed at enrolment.
MAX_CONFIRMED = 5


def may_become_one(concern: Concern | None) -> bool:
    """A copy adds nothing, and an unusable scan would do harm."""
    return concern in (Concern.BORDERLINE, Concern.LOCKED, Concern.FEW_REFERENCES)


def displaced(oldest_first: Sequence[Origin]) -> int | None:
    """The index of the reference that makes room for a confirmed one, if any must."""
    confirmed = oldest_first.count(Origin.CONFIRMED)
    if confirmed < MAX_CONFIRMED and len(oldest_first) < MAX_REFERENCES:
        return None
    if not confirmed:
        raise Refusal(f"A template holds {MAX_REFERENCES} references. Confirm without adding.")
    return oldest_first.index(Origin.CONFIRMED)
