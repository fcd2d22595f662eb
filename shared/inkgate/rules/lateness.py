"""A capture that waited in a queue belongs to the moment when it reached the broker."""

from datetime import datetime, timedelta

from inkgate.rules.finding import Finding, invalid
from inkgate.vocabulary import Reason


def expiry(received_at: datetime, now: datetime, limit: timedelta) -> Finding | None:
    """Refuses a capture that waited too long: a verdict could now land only on someone else."""
    if now - received_at <= limit:
        return None
    minutes = limit / timedelta(minutes=1)
    return invalid(Reason.EXPIRED, f"the capture waited for over {minutes:g} minutes")


def is_theirs(received_at: datetime, created_at: datetime) -> bool:
    """Whether a capture is this subject's. One from before they were added is not."""
    return received_at >= created_at
