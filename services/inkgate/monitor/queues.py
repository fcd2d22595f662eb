"""Measures what waits in the broker and in the workers. Alerts on delay, and on dead letters."""

import uuid
from collections import Counter

from prometheus_client import Gauge

from inkgate.monitor.conditions import update_conditions
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Load
from inkgate.protocol.topology import DEAD_LETTERS, LOADS, QUEUES
from inkgate.runtime.link import Link
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

# Customers who wait this long have noticed.
SLOW_SECONDS = 15
# A worker reports each second while it holds anything, and there is a poll a second.
_REPORT_POLLS = 3

_DEPTH = Gauge("inkgate_queue_depth", "Messages that wait, in the broker or a worker.", ["queue"])
_OLDEST = Gauge("inkgate_queue_oldest_seconds", "How long the oldest of them has.", ["queue"])


class QueueWatch:
    def __init__(self, link: Link) -> None:
        self._link = link
        reports = f"{LOADS}.{uuid.uuid4().hex}"
        link.listen(reports)
        link.call(link.channel.queue_bind, reports, LOADS, "#")
        self._polls = 0
        # Each worker's last report, and the poll at which it came.
        self._loads: dict[str, tuple[Load, int]] = {}
        # For how many polls in a row the broker has held something in each queue.
        self._unfetched: Counter[str] = Counter()

    def poll(self, store: Store) -> None:
        depths = {queue: self._link.depth(queue) for queue in (*QUEUES.values(), DEAD_LETTERS)}
        for queue, depth in depths.items():
            self._unfetched[queue] = self._unfetched[queue] + 1 if depth else 0
        _DEPTH.labels(DEAD_LETTERS).set(depths.pop(DEAD_LETTERS))
        loads, faults = self._fresh_loads(), {}
        for queue, depth in depths.items():
            own = [load for load in loads if load.queue == queue]
            depth += sum(load.held for load in own)
            # Workers fetch the oldest first. With none at work, the polls are the only clock.
            oldest = max((load.oldest_seconds for load in own), default=self._unfetched[queue])
            _DEPTH.labels(queue).set(depth)
            _OLDEST.labels(queue).set(oldest)
            if oldest >= SLOW_SECONDS:
                faults[queue] = f"{queue} is not keeping up: {depth} messages wait."
            elif oldest < SLOW_SECONDS / 2:
                faults[queue] = ""
        update_conditions(store, Concern.QUEUE_GROWING, faults)
        # One poll says nothing, since a sweep's fillers pass through in an instant.
        if (polls := self._unfetched[DEAD_LETTERS]) != 1:
            detail = "Messages kept crashing a worker, and were set aside." if polls else None
            update_conditions(store, Concern.DEAD_LETTERS, {DEAD_LETTERS: detail})

    def _fresh_loads(self) -> list[Load]:
        self._polls += 1
        while self._link.inbox:
            load = decode(self._link.inbox.popleft().body, Load)
            self._loads[load.worker] = load, self._polls
        for worker, (_, poll) in list(self._loads.items()):
            if self._polls - poll >= _REPORT_POLLS:
                del self._loads[worker]
        return [load for load, _ in self._loads.values()]
