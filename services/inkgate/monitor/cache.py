"""Alerts when Redis is away, since verdicts go on and would not show it."""

from inkgate.monitor.conditions import update_conditions
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

# One poll may fail only because the machine is busy, or Redis is restarting.
FAILED_POLLS = 3


class CacheWatch:
    def __init__(self) -> None:
        self._failed = 0

    def poll(self, store: Store) -> None:
        self._failed = 0 if store.cache.answers() else self._failed + 1
        if not 0 < self._failed < FAILED_POLLS:
            detail = "Redis does not answer." if self._failed else None
            update_conditions(store, Concern.CACHE_AWAY, {"redis": detail})
