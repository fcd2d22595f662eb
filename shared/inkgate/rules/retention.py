"""How long things are kept. `store/retention.py` finds the ink that is kept for longer."""

from datetime import datetime, timedelta
from typing import Literal

TALLY_LIFE = timedelta(days=90)


def ink_cutoff(now: datetime, retention_days: float) -> datetime:
    """Returns the moment before which a capture's ink is due to be deleted."""
    return now - timedelta(days=retention_days)


def learning_wait(days: float | Literal["off"], retention_days: float) -> timedelta | None:
    """Returns how long a signature waits for a dispute before it is learned, or None for never.

    No ink is kept past the retention time only to be learned.
    """
    return None if days == "off" or days > retention_days else timedelta(days=days)
