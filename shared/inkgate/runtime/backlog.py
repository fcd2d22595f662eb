"""What a worker has fetched and not yet handled: a line for each station, served in turn.

The broker's queue is first come, first served. Workers fetch far ahead of what they handle, so
that the waiting is done here, where one station's flood delays only that station.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Amount(NamedTuple):
    messages: int
    bytes: int


# The most that a quorum queue gives one consumer when no prefetch is set.
PREFETCH = 2000
# One station's part of that. With nothing else waiting, it may send one file of any size.
SHARE = Amount(1000, 64 * 2**20)
# Past this, which takes several stations, the rest is kept for those who ask little.
_CROWDED = Amount(1500, 192 * 2**20)
_SHARE_IN_A_CROWD = Amount(16, 2**20)


@dataclass(eq=False)
class Job:
    station: str | None
    size: int
    run: Callable[[], None]
    due: float = 0
    added: float = field(default_factory=time.monotonic)


@dataclass
class _Line:
    waiting: list[Job] = field(default_factory=list)
    # Counts the job in hand too.
    bytes: int = 0
    in_hand: Job | None = None


class Backlog:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        # In the order of their turns.
        self._lines: dict[str | None, _Line] = {}
        self._messages = self._bytes = 0

    def has_room(self, station: str | None, size: int) -> bool:
        with self._changed:
            crowded = self._messages >= _CROWDED.messages or self._bytes >= _CROWDED.bytes
            line = self._lines.get(station)
            if line is None and not crowded:
                return True
            line, share = line or _Line(), _SHARE_IN_A_CROWD if crowded else SHARE
            return len(line.waiting) < share.messages and line.bytes + size <= share.bytes

    def add(self, job: Job, delay: float = 0) -> None:
        with self._changed:
            job.due = time.monotonic() + delay
            self._lines.setdefault(job.station, _Line()).waiting.append(job)
            self._count(job, 1)
            self._changed.notify()

    def take(self) -> Job:
        """Waits for a job. A station has one in hand at most, so it cannot occupy every thread."""
        with self._changed:
            while not (job := self._next()):
                self._changed.wait(0.05 if self._messages else None)
            line = self._lines[job.station]
            line.waiting.remove(job)
            line.in_hand = job
            return job

    def finish(self, job: Job) -> None:
        with self._changed:
            self._count(job, -1)
            line = self._lines.pop(job.station)
            line.in_hand = None
            if line.waiting:
                self._lines[job.station] = line

    def clear(self) -> None:
        """Drops all but the jobs in hand."""
        with self._changed:
            for station, line in list(self._lines.items()):
                while line.waiting:
                    self._count(line.waiting.pop(), -1)
                if not line.in_hand:
                    del self._lines[station]

    def ages(self) -> list[float]:
        """Returns the age in seconds of every job, waiting or in hand."""
        with self._changed:
            jobs = [job for line in self._lines.values() for job in (line.in_hand, *line.waiting)]
        now = time.monotonic()
        return [now - job.added for job in jobs if job]

    def is_empty(self) -> bool:
        return not self._messages

    def _next(self) -> Job | None:
        now = time.monotonic()
        free = (line for line in self._lines.values() if not line.in_hand)
        return next((job for line in free for job in line.waiting if job.due <= now), None)

    def _count(self, job: Job, sign: int) -> None:
        self._messages += sign
        self._bytes += sign * job.size
        self._lines[job.station].bytes += sign * job.size
