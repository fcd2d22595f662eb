"""Verification and console pages with 100,000 subjects and a million outcomes. Needs 20 GB of disk.

python benchmarks/at_scale.py CORPUS
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from crowded import clone_subject, invent_decisions
from stack import ACTOR, private_stack

from inkgate.bench.load import Probe, send
from inkgate.evaluation.corpus import read_corpus
from inkgate.local.stack import Stack
from inkgate.operations.enrolments import open_enrolment
from inkgate.operations.operators import add_operator
from inkgate.operations.reviews import pending_reviews
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.runtime.broker import Broker
from inkgate.station import Station
from inkgate.store.cache import connect
from inkgate.store.tables import Role

SUBJECTS, DECISIONS = 100_000, 1_000_000


def round_trips(stack: Stack, numbers: range, files: list[bytes]) -> tuple[float, float]:
    """The median with each template missing from the cache, and then with it there."""
    misses, hits = [], []
    with Station(Broker.of(stack.settings)) as station:
        for miss, hit in zip(files[::2], files[1::2], strict=False):
            connect(stack.settings).flushdb()
            names = [f"customer-{number:06}" for number in numbers]
            misses += send([station], [Probe(name, miss) for name in names])
            hits += send([station], [Probe(name, hit) for name in names])
    return 1000 * median(each.seconds for each in misses), 1000 * median(
        each.seconds for each in hits
    )


def median_ms(action: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - started)

    return median(once() for _ in range(7))


def time_pages(stack: Stack, role: Role) -> None:
    password = add_operator(stack.store, ACTOR, role, role, ["site-1"])
    review = next(
        each for each in pending_reviews(stack.store, ACTOR, limit=999) if each.site == "site-1"
    )
    paths = [
        *("/", "/reviews", f"/captures/{review.id}", "/stations", "/station?name=till-1&month=1"),
        *("/subjects", "/subjects?search=99999", "/subject?id=customer-050000"),
        *("/log", f"/log?transaction={review.transaction}"),
    ]
    with httpx.Client(base_url=stack.settings.console_url or "", trust_env=False) as browser:
        browser.post("/login", data={"name": role, "password": password})
        for path in paths:
            browser.get(path).raise_for_status()
            print(f"{role} {path[:30]}: {median_ms(partial(browser.get, path)):.0f} ms")


def main(corpus: Path) -> None:
    files = [file.read_bytes() for file in read_corpus(corpus).writers[1].genuine]
    with private_stack() as stack:
        open_enrolment(stack.store, ACTOR, "original", LOCAL_STATION)
        with Station(Broker.of(stack.settings)) as station:
            for file in files[:5]:
                station.enrol("original", file)
        clone_subject(stack.store, "original", range(100))
        few = round_trips(stack, range(100), files[5:11])
        clone_subject(stack.store, "original", range(100, SUBJECTS))
        os.sync()
        many = round_trips(stack, range(100, SUBJECTS, 999), files[5:11])
        print(f"among 100: miss {few[0]:.1f} ms, hit {few[1]:.1f} ms")
        print(f"among {SUBJECTS}: miss {many[0]:.1f} ms, hit {many[1]:.1f} ms")
        print(f"many against few {many[1] / few[1]:.2f}; miss against hit {many[0] / many[1]:.2f}")
        size = (stack.settings.data_dir / "record.sqlite3").stat().st_size
        print(f"the record holds {size / SUBJECTS / 1000:.0f} KB a subject")
        invent_decisions(stack.store, DECISIONS, SUBJECTS)
        for role in Role:
            time_pages(stack, role)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
