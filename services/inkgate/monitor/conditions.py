"""Alerts that stand for as long as a fault does."""

from collections.abc import Mapping

from inkgate.store.alerts import current_conditions, set_condition
from inkgate.store.work import Store
from inkgate.vocabulary import Concern


def update_conditions(store: Store, reason: Concern, faults: Mapping[str, str | None]) -> None:
    """Raises or clears alerts, given each station's or queue's fault, or None.

    It writes only on a change, since in SQLite any writer holds up verdicts.
    """
    with store.read() as work:
        current = current_conditions(work, reason)
    for about, detail in faults.items():
        if bool(detail) != (about in current):
            with store.write() as work:
                work.advisory_lock("conditions")
                set_condition(work, reason, about, detail)
