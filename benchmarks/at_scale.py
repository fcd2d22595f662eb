"""Verification and console pages with 100,000 subjects and a million outcomes. Needs 20 GB of disk.

python benchmarks/at_scale.py CORPUS [SUBJECTS]
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx2
from crowded import clone_subject, invent_decisions
from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import Submission, send
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.customers import customers
from inkgate.local.stack import Stack
from inkgate.operations.access.operators import add_operator
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.reviewing.reviews import pending_reviews
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.runtime.broker import Broker
from inkgate.station import Station
from inkgate.store.cache import connect
from inkgate.store.database import scrub
from inkgate.store.tables import Role

DECISIONS_EACH = 10


def round_trips(stack: Stack, numbers: range, files: list[bytes]) -> tuple[float, float]:
    """The median with each template missing from the cache, and then with it there."""
    names = [f"customer-{number:06}" for number in numbers]
    connect(stack.settings).flushdb()
    medians = []
    with Station(Broker.of(stack.settings)) as station:
        # Both passes send the same files, each to another subject.
        for turn in (0, 1):
            probes = [
                Submission(name, files[(n + turn) % len(files)]) for n, name in enumerate(names)
            ]
            medians.append(1000 * median(trip.seconds for trip in send([station], probes)))
    return medians[0], medians[1]


def median_ms(action: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - started)

    return median(once() for _ in range(7))


def time_pages(stack: Stack, role: Role) -> dict[str, float]:
    (review,) = pending_reviews(stack.store, ACTOR, limit=1)
    password = add_operator(stack.store, ACTOR, role, role, [review.site])
    paths = [
        *("/", "/reviews", f"/captures/{review.id}", "/stations"),
        f"/station?name={review.station}&month=1",
        *("/subjects", "/subjects?search=999", "/subject?id=customer-000500"),
        *("/log", f"/log?transaction={review.transaction}"),
    ]
    with httpx2.Client(base_url=stack.settings.console_url or "", trust_env=False) as browser:
        browser.post("/login", data={"name": role, "password": password})
        for path in paths:
            browser.get(path).raise_for_status()
        return {f"{path[:30]}, {role}": median_ms(partial(browser.get, path)) for path in paths}


def record_bytes(stack: Stack) -> int:
    scrub(stack.store.engine)  # which moves its log into the file
    return (stack.settings.data_dir / "record.sqlite3").stat().st_size


def main(corpus: Path, subjects: int) -> None:
    files = [file.read_bytes() for file in read_corpus(corpus).writers[1].genuine]
    with private_stack() as stack:
        open_enrolment(stack.store, ACTOR, "original", LOCAL_STATION)
        with Station(Broker.of(stack.settings)) as station:
            for file in files[:5]:
                station.enrol("original", file)
        clone_subject(stack.store, "original", range(100))
        few = round_trips(stack, range(100), files[5:10])
        clone_subject(stack.store, "original", range(100, subjects))
        os.sync()
        many = round_trips(stack, range(100, subjects, subjects // 100), files[5:10])
        print(f"{'Median round trip, ms':24}{'not cached':>12}{'cached':>8}")
        for count, (miss, hit) in {100: few, subjects: many}.items():
            print(f"{f'Among {count:,} subjects':24}{miss:12.1f}{hit:8.1f}")
        new = record_bytes(stack)
        print(f"KB for a new subject: {new / subjects / 1000:.0f}")
        invent_decisions(stack.store, DECISIONS_EACH * subjects, subjects)
        decided = record_bytes(stack)
        print(f"KB for a decision: {(decided - new) / DECISIONS_EACH / subjects / 1000:.1f}")
        with Crowd(stack.store, ACTOR, 1) as crowd:
            probes = crowd.gather(customers(corpus), 200)
            returning, count = record_bytes(stack), len({each.subject for each in probes})
            print(f"KB for a returning subject: {(returning - decided) / count / 1000:.0f}")
            send(crowd.stations, probes)
            verified = (record_bytes(stack) - returning) / len(probes)
            print(f"KB for a verification, with its ink: {verified / 1000:.0f}")
        pages = time_pages(stack, Role.OPERATOR) | time_pages(stack, Role.ADMINISTRATOR)
        slowest = max(pages, key=pages.__getitem__)
        print(f"Console pages, ms: median {median(pages.values()):.0f}", end=", ")
        print(f"slowest {pages[slowest]:.0f} ({slowest})")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000)
