"""Alerts on a queue that grows, and on dead letters."""

from collections import defaultdict, deque

from prometheus_client import Gauge

from inkgate.monitor.conditions import update_conditions
from inkgate.protocol.topology import DEAD_LETTERS, QUEUES
from inkgate.runtime.link import Link
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

# A look a second. Customers who wait this long have noticed.
LOOKS = 15

_DEPTH = Gauge("inkgate_queue_depth", "Messages that wait for a worker.", ["queue"])


class QueueWatch:
    def __init__(self) -> None:
        self._depths: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=LOOKS))
        self._had_dead = 0

    def look(self, store: Store, link: Link) -> None:
        depths = {queue: link.depth(queue) for queue in (*QUEUES.values(), DEAD_LETTERS)}
        for queue, depth in depths.items():
            _DEPTH.labels(queue).set(depth)
        # Two looks in a row, since a sweep's fillers pass through in an instant.
        dead, self._had_dead = self._had_dead and depths[DEAD_LETTERS], depths.pop(DEAD_LETTERS)
        detail = "Messages kept crashing a worker, and were set aside." if dead else None
        if dead or not self._had_dead:
            update_conditions(store, Concern.DEAD_LETTERS, {DEAD_LETTERS: detail})
        faults: dict[str, str | None] = {}
        for queue, depth in depths.items():
            seen = self._depths[queue]
            seen.append(depth)
            if not depth:
                faults[queue] = None
            elif len(seen) == LOOKS and all(seen) and depth >= seen[0]:
                faults[queue] = f"{queue} is not draining: {depth} messages wait."
        update_conditions(store, Concern.QUEUE_GROWING, faults)
