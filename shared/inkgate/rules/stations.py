"""A station that locks customer after customer, or tries id after id, is slowed down."""

from datetime import timedelta

# About one genuine visit in a hundred ends in a lock, so a counter never comes near these.
LOCKED_CUSTOMERS = 4
UNKNOWN_IDS = 20
WITHIN = timedelta(minutes=5)
# From its latest lock or unknown id, unless an operator resolves the alert first.
SLOWED_FOR = timedelta(minutes=10)
# One customer at a time can still be served.
SLOWED_PACE = timedelta(seconds=10)


def suspicion(locked_customers: int, unknown_ids: int) -> str | None:
    """Returns in words why a station is suspect, or None if it is not."""
    minutes = f"within {WITHIN / timedelta(minutes=1):g} minutes"
    if locked_customers >= LOCKED_CUSTOMERS:
        return f"locked {locked_customers} customers {minutes}"
    if unknown_ids >= UNKNOWN_IDS:
        return f"named {unknown_ids} unknown ids {minutes}"
    return None
