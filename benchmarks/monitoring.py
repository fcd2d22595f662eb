"""How soon a failing station is noticed, and whether healthy ones are left alone.

python benchmarks/monitoring.py CORPUS...

Each corpus is a fleet of four stations, visited in random order by its held-out writers.
Every capture is a real scan, judged by the gate and the matcher as the workers would.
"""

import random
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import scenes

from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.synthetic import as_png
from inkgate.rules.station_health import (
    FLEET_LENGTH,
    Attempt,
    Reading,
    Window,
    has_failed,
    usual_ranges,
)
from inkgate.runtime.process import tune_process
from inkgate.signature.gate.assessment import assess
from inkgate.signature.judging import Judge, inspect_file, prepare
from inkgate.signature.profile import default_profile
from inkgate.signature.reading import read_scan
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName

STATIONS = 4
HEALTHY_CAPTURES = 2000
TRIALS = 5
FAULTS = {"worn pen": scenes.fading, "dirty glass": scenes.blur, "leaking pen": scenes.broad_pen}
PROFILE = default_profile(MatcherName.STROKES)


@cache
def judge_for(writer: WriterFiles) -> Judge:
    files = writer.genuine[:DEFAULT_REFERENCES]
    known = [prepare(inspect_file(file.read_bytes()), PROFILE.matcher) for file in files]
    return Judge(known, PROFILE.slant_limit)


@cache
def observe(writer: WriterFiles, scan: bytes) -> tuple[bool, Reading | None]:
    found = inspect_file(scan)
    finding = judge_for(writer).examine(prepare(found, PROFILE.matcher))
    verdict = finding.finding(PROFILE.policy())
    measures = assess(read_scan(scan)) if found.ink else None
    reading = Reading(measures.slant, measures.contrast, measures.softness) if measures else None
    return has_failed(verdict.outcome, None), reading


class Fleet:
    def __init__(self, writers: tuple[WriterFiles, ...]) -> None:
        self.windows = [Window() for _ in range(STATIONS)]
        self._writers = writers
        self._norms: list[Reading] = []
        self._chance = random.Random(0)
        self._people = 0

    def visit(self, station: int, fault: scenes.Scene | None = None) -> bool:
        """Whether that station is now taken to be faulty. Each visit is another customer's."""
        writer = self._chance.choice(self._writers)
        scan = self._chance.choice(writer.genuine[DEFAULT_REFERENCES:]).read_bytes()
        self._people += 1
        if fault:
            page = cv2.imdecode(np.frombuffer(scan, np.uint8), cv2.IMREAD_GRAYSCALE)
            scan = as_png(fault(np.asarray(page, np.uint8), np.random.default_rng(self._people)))
        window = self.windows[station]
        visit = Attempt(self._people, *observe(writer, scan))
        if reading := window.add(visit, usual_ranges(self._norms[-FLEET_LENGTH:])):
            self._norms.append(reading)
        return window.fault is not None


def captures_until(faulty: bool, visit: Callable[[], bool]) -> int | None:
    return next((count for count in range(1, 101) if visit() is faulty), None)


def measure(corpus: Path) -> Iterator[str]:
    fleet = Fleet(read_corpus(corpus, Half.HELD_OUT).writers)
    alerted = sum(fleet.visit(number % STATIONS) for number in range(HEALTHY_CAPTURES))
    yield f"{corpus.name}: {alerted} of {HEALTHY_CAPTURES} healthy captures came under an alert"
    for name, fault in FAULTS.items():
        caught, cleared = [], []
        for trial in range(TRIALS):
            station = trial % STATIONS
            caught.append(captures_until(True, partial(fleet.visit, station, fault)))
            cleared.append(captures_until(False, partial(fleet.visit, station)))
            for number in range(100 * STATIONS):
                fleet.visit(number % STATIONS)
        yield f"  {name}: caught after {caught} captures, cleared after {cleared}"


if __name__ == "__main__":
    tune_process()
    for folder in sys.argv[1:]:
        print(*measure(Path(folder)), sep="\n", flush=True)
