"""Alerts when the broker, a worker, the database or Redis is away."""

from datetime import UTC, datetime

from inkgate.errors import Contended, Outage
from inkgate.monitor.conditions import update_conditions
from inkgate.protocol.topology import QUEUES
from inkgate.runtime.link import Link
from inkgate.store.work import Store
from inkgate.vocabulary import Concern, Service

# A poll a second. They are counted, not timed, so that a pause of this process blames nobody.
MISSED_POLLS = 10
# The workers may be starting too.
_EXTRA_POLLS_AT_START = 15
# One poll of Redis may fail only because the machine is busy, or Redis is restarting.
FAILED_POLLS = 3

_BROKER = "broker"
_LOST = {
    Service.SCANNER_INGEST: "no scan is read",
    Service.QUALITY_GATE: "no scan is checked",
    Service.ENROLMENT_MODEL: "nobody can enrol",
    Service.VERIFIER: "no signature is verified",
}


class OutageWatch:
    """Counts missed polls. `listen` has its own thread, so a hung server holds up no alert."""

    def __init__(self) -> None:
        self._missed = dict.fromkeys([_BROKER, *QUEUES], -_EXTRA_POLLS_AT_START)
        self._seen: set[str] = set()
        self._database_lost_at: datetime | None = None

    def listen(self, link: Link) -> None:
        """Notes which workers consume. The broker drops a frozen one, so that shows too."""
        working = [service for service, queue in QUEUES.items() if link.consumers(queue)]
        self._seen = {_BROKER, *working}

    def poll(self, store: Store) -> None:
        seen, self._seen = self._seen, set()
        # Without the broker, nothing is known of the workers.
        for part in self._missed if _BROKER in seen else [_BROKER]:
            self._missed[part] = 0 if part in seen else self._missed[part] + 1

        def faults(details: dict[str, str]) -> dict[str, str | None]:
            lost = (part for part in details if self._missed[part] >= MISSED_POLLS)
            return {part: details[part] for part in lost} | dict.fromkeys(seen & details.keys())

        broker = {_BROKER: "RabbitMQ does not answer, so no capture gets through."}
        workers = {str(name): f"No {name} is running, so {_LOST[name]}." for name in QUEUES}
        began = datetime.now(UTC)
        try:
            update_conditions(store, Concern.BROKER_AWAY, faults(broker))
            update_conditions(store, Concern.WORKER_AWAY, faults(workers))
            self._record_database_outage(store)
        except Outage as outage:
            if not isinstance(outage, Contended):
                self._database_lost_at = self._database_lost_at or began
            raise

    def _record_database_outage(self, store: Store) -> None:
        """Records an outage of the database, which can be written down only once it is over."""
        if since := self._database_lost_at:
            seconds = (datetime.now(UTC) - since).total_seconds()
            detail = f"The database could not be used for {seconds:.0f} seconds."
            if seconds >= MISSED_POLLS:
                update_conditions(store, Concern.DATABASE_AWAY, {"database": detail})
        update_conditions(store, Concern.DATABASE_AWAY, {"database": None})
        self._database_lost_at = None


class CacheWatch:
    """Alerts when Redis is away. Verdicts go on without it, so nothing else would show that."""

    def __init__(self) -> None:
        self._failed = 0

    def poll(self, store: Store) -> None:
        self._failed = 0 if store.cache.answers() else self._failed + 1
        if not 0 < self._failed < FAILED_POLLS:
            detail = "Redis does not answer." if self._failed else None
            update_conditions(store, Concern.CACHE_AWAY, {"redis": detail})
