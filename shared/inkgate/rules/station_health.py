"""Telling a faulty station from a run of difficult signers. No I/O.

Each person counts once, so that no one customer or forger can raise an alert.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inkgate.vocabulary import Outcome, Reason

# Few enough to catch a fault within 20 captures.
RECENT_PEOPLE = 15
# If one capture in twenty fails by chance, 8 of 15 do so about once in five million windows.
FAILING_PEOPLE = 8
# Beyond the outer seventh of what is usual: by chance, 12 of 15 are so once in fifty million.
DRIFTED_PEOPLE = 12
_TAIL = 1 / 7
# A fault is over when half as many show it, so that a marginal one does not come and go.
_RECOVERED = 1 / 2
_PAST_LENGTH = 300
_LEAST_PAST = 30
FLEET_LENGTH = 1000


class Reading(NamedTuple):
    slant: float
    contrast: float
    softness: float


class Attempt(NamedTuple):
    person: int
    failed: bool
    reading: Reading | None


Ranges = dict[str, tuple[float, float]]


def has_failed(outcome: Outcome, reason: Reason | None) -> bool:
    """Whether a capture counts against its station. `sign_again` and `expired` do not."""
    unhappy = outcome is Outcome.REJECTED or reason is not None
    return unhappy and reason not in (Reason.SIGN_AGAIN, Reason.EXPIRED)


def usual_ranges(readings: Sequence[Reading]) -> Ranges | None:
    if len(readings) < _LEAST_PAST:
        return None
    tail = int(len(readings) * _TAIL)
    columns = zip(Reading._fields, map(sorted, zip(*readings, strict=True)), strict=True)
    return {name: (values[tail], values[-1 - tail]) for name, values in columns}


@dataclass
class Window:
    """One station's latest visitors, and what its readings were while it was healthy."""

    recent: list[Attempt] = field(default_factory=list)
    past: list[Reading] = field(default_factory=list)
    fault: str | None = None

    def add(self, attempt: Attempt, fleet: Ranges | None) -> Reading | None:
        """Adds an attempt. Returns the reading that this moved into the healthy past, if any."""
        # A person's first capture stands: a retry that succeeds must not hide the failure.
        if any(earlier.person == attempt.person for earlier in self.recent):
            return None
        self.recent.append(attempt)
        if len(self.recent) <= RECENT_PEOPLE:
            self.fault = self._diagnose(fleet)
            return None
        oldest = self.recent.pop(0)
        was_healthy = not self.fault
        self.fault = self._diagnose(fleet)
        # A fault must not become the station's idea of normal.
        if was_healthy and not oldest.failed and oldest.reading:
            self.past = [*self.past[1 - _PAST_LENGTH :], oldest.reading]
            return oldest.reading
        return None

    def _diagnose(self, fleet: Ranges | None) -> str | None:
        # A window that has lost its visitors, or has few, shows no recovery.
        if self.fault and len(self.recent) < RECENT_PEOPLE:
            return self.fault
        strictness = _RECOVERED if self.fault else 1
        failing = sum(attempt.failed for attempt in self.recent)
        if failing >= FAILING_PEOPLE * strictness:
            return f"{failing} of the last {len(self.recent)} people failed here."
        own = usual_ranges(self.past)
        if own is None:
            return None
        for name, (low, high) in own.items():
            fleet_low, fleet_high = fleet[name] if fleet else (low, high)
            values = [getattr(attempt.reading, name) for attempt in self.recent if attempt.reading]
            for side, count in (
                ("below", sum(value < min(low, fleet_low) for value in values)),
                ("above", sum(value > max(high, fleet_high) for value in values)),
            ):
                if count >= DRIFTED_PEOPLE * strictness:
                    return (
                        f"For {count} of the last {len(self.recent)} people, {name} was {side} "
                        "what is usual here and across the fleet."
                    )
        return None
