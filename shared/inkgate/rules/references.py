"""Which signatures may be references, how much weight each has, and which make room."""

from collections.abc import Sequence

from inkgate.rules.looks import Policy
from inkgate.vocabulary import MAX_REFERENCES, Origin

# At full weight, one learned forgery multiplies its forger's chance: see docs/accuracy.md.
UNCONFIRMED_WEIGHT = 0.1
_FROM_VISITS = (Origin.CONFIRMED, Origin.VOUCHED, Origin.LEARNED)


def judges_specimens(origin: Origin) -> bool:
    """Whether a reference has a say in which specimens are added.

    Added ones have none, or each run of an import could bring in the next stranger.
    """
    return origin is not Origin.ADDED


def admits_specimen(score: float, policy: Policy) -> bool:
    """Whether it passes as a visit's first look would, since nobody saw it signed."""
    return score >= policy.accept_at(1)


def weights_of(origins: Sequence[Origin], nearest: Sequence[int]) -> list[float]:
    """Returns their weights. A learned one is light until it is another visit's nearest."""
    confirmed = {nearest[index] for index, origin in enumerate(origins) if origin in _FROM_VISITS}
    return [
        UNCONFIRMED_WEIGHT if origin is Origin.LEARNED and index not in confirmed else 1
        for index, origin in enumerate(origins)
    ]


def is_original(origin: Origin) -> bool:
    """Whether it is the enrolment's. Those stay, so a template cannot drift off whole."""
    return origin in (Origin.ENROLLED, Origin.IMPORTED)


def has_room(origins: Sequence[Origin]) -> bool:
    return len(origins) < MAX_REFERENCES or not all(map(is_original, origins))


def displaced(oldest_first: Sequence[Origin], to_nearest: Sequence[float]) -> int:
    """Returns the index of the one to drop. Lying closest to another, it adds least."""
    movable = [index for index, origin in enumerate(oldest_first) if not is_original(origin)]
    return min(movable, key=lambda index: to_nearest[index])
