"""Stations that send captures, as fast as they can or at a given pace."""

import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, repeat

from inkgate.station import Reply, Station
from inkgate.station.client import until_taken

_BUSY_SECONDS = 120


@dataclass(frozen=True)
class Submission:
    subject: str
    file: bytes


@dataclass(frozen=True)
class Trip:
    probe: Submission
    reply: Reply
    seconds: float


def _verify(station: Station, probe: Submission) -> Reply:
    """Verifies, and again while the answer is `busy`. That time counts towards the trip."""
    return until_taken(
        lambda id_: station.verify(probe.subject, probe.file, capture_id=id_), _BUSY_SECONDS
    )


def send(
    stations: Sequence[Station], probes: Sequence[Submission], per_second: float | None = None
) -> list[Trip]:
    """Sends every probe. Paced ones come at random moments, and are timed from when due."""
    chance = random.Random(0)
    gaps = [chance.expovariate(per_second) for _ in probes] if per_second else []
    started = time.perf_counter()
    due = (started + offset for offset in accumulate(gaps)) if gaps else repeat(None)
    # A list's iterator may be shared between threads.
    waiting = iter(list(zip(probes, due, strict=False)))

    def work(station: Station) -> list[Trip]:
        trips = []
        for probe, moment in waiting:
            begun = moment or time.perf_counter()
            if (early := begun - time.perf_counter()) > 0:
                time.sleep(early)
            reply = _verify(station, probe)
            trips.append(Trip(probe, reply, time.perf_counter() - begun))
        return trips

    with ThreadPoolExecutor(len(stations)) as threads:
        return [trip for trips in threads.map(work, stations) for trip in trips]
