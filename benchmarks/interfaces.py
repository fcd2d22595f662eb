"""Every way in and out, with a small input and a large one. Each figure is a median, in ms.

python benchmarks/interfaces.py CORPUS
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypeVar

import httpx2
from crowded import invent_decisions
from flooding import a4_page
from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import Submission
from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.customers import customers
from inkgate.local.stack import Stack
from inkgate.operations.access.tokens import add_token
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.station import Outcome, Station
from inkgate.station.watch import FolderWatch
from inkgate.vocabulary import Risk, Scope

T = TypeVar("T")


def median_ms(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    laps = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        laps.append(1000 * (time.perf_counter() - started))
    return median(laps)


def report(job: str, action: Callable[[T], object], sizes: dict[str, Sequence[T]]) -> None:
    cells = (f"{size:>24}{median_ms(action, inputs):7.0f}" for size, inputs in sizes.items())
    print(f"{job:28}{''.join(cells)}", flush=True)


def command(stack: Stack, *words: str | Path, given: bytes = b"") -> None:
    environment = os.environ | {"INKGATE_DATA_DIR": str(stack.settings.data_dir)}
    line = [sys.executable, "-m", "inkgate.cli", *words]
    done = subprocess.run(line, input=given, env=environment, capture_output=True)
    assert done.returncode not in (1, 2), done.stderr  # the higher ones are outcomes


def api(stack: Stack, *scopes: Scope, station: str | None = None) -> httpx2.Client:
    token = add_token(stack.store, ACTOR, "-".join(scopes), scopes, station)
    return httpx2.Client(
        base_url=f"{stack.settings.console_url}/api/v1",
        headers={"Authorization": f"Bearer {token}"},
        event_hooks={"response": [httpx2.Response.raise_for_status]},
        trust_env=False,
        timeout=60,
    )


def folder_of(folder: Path, files: Sequence[Path]) -> Path:
    folder.mkdir(parents=True)
    for file in files:
        shutil.copy(file, folder)
    return folder


def time_verifying(stack: Stack, station: Station, probes: list[Submission]) -> None:
    def fresh(slips: int, pages: int) -> dict[str, Sequence[Submission]]:
        taken = [probes.pop() for _ in range(slips + pages)]
        large = [replace(each, file=a4_page(each.file, "JPEG")) for each in taken[slips:]]
        return {"a slip": taken[:slips], "an A4 page": large}

    def by_http(probe: Submission) -> None:
        query = {"purpose": "verify", "subject": probe.subject}
        till.post("/captures", params=query, content=probe.file)

    def by_folder(probe: Submission) -> None:
        (folder / f"verify__{probe.subject}__{time.time_ns()}.jpg").write_bytes(probe.file)
        next(watched)

    def by_command(probe: Submission) -> None:
        command(stack, "verify", probe.subject, "-", given=probe.file)

    till = api(stack, Scope.CAPTURES, station=station.acting_for)
    folder = folder_of(stack.settings.data_dir / "scans", [])
    watched = FolderWatch(folder, station, print).forever()
    report("The Python client", lambda each: station.verify(each.subject, each.file), fresh(40, 5))
    report("The HTTP API", by_http, fresh(40, 5))
    report("A watched folder", by_folder, fresh(3, 3))
    report("inkgate verify", by_command, fresh(3, 3))


def time_enrolling(stack: Stack, station: Station, writers: Sequence[WriterFiles]) -> None:
    def enrol(files: Sequence[Path]) -> None:
        subject = f"new-{time.time_ns()}"
        open_enrolment(stack.store, ACTOR, subject, station.acting_for or "", len(files))
        for file in files:
            station.enrol(subject, file.read_bytes())

    def archive(subjects: int) -> Path:
        folder = stack.settings.data_dir / f"archive-{time.time_ns()}"
        for number, writer in enumerate(writers[:subjects]):
            folder_of(folder / f"{folder.name}-{number}", writer.genuine[:5])
        return folder

    def compare(folder: Path) -> None:
        command(stack, "compare", "--references", folder, writers[0].genuine[-1])

    counts, files = (5, 15), writers[0].genuine
    samples: dict[str, Sequence[Sequence[Path]]]
    samples = {f"{n} samples": [each.genuine[:n] for each in writers[:3]] for n in counts}
    report("A whole enrolment", enrol, samples)
    archives = {"1 subject of 5 scans": [archive(1)], "30 subjects": [archive(30)]}
    report("inkgate import", partial(command, stack, "import"), {**archives})
    folders = {n: folder_of(stack.settings.data_dir / f"{n}", files[:n]) for n in counts}
    report("inkgate compare", compare, {f"{n} references": [folders[n]] * 3 for n in counts})


def time_reviewing(stack: Stack, station: Station, probes: list[Submission]) -> None:
    """Each subject is locked by three strangers, and so referred."""
    host = api(stack, Scope.REVIEWS, Scope.EVIDENCE)
    for probe in probes[:3]:
        for stranger in probes[3:6]:
            station.verify(probe.subject, stranger.file, risk=Risk.HIGH)
        assert station.verify(probe.subject, probe.file).outcome is Outcome.REFERRED
    reviews = [each["id"] for each in host.get("/reviews").json()[:3]]

    def confirm(review: str, add: bool) -> None:
        host.post(f"/reviews/{review}/confirm", json={"reviewer": "a", "add_reference": add})

    def evidence(transaction: str) -> None:
        host.get("/evidence", params={"transaction": transaction})

    report("Fetching a review", lambda id_: host.get(f"/reviews/{id_}"), {"15 references": reviews})
    answers = {"alone": [(reviews[0], False)], "adding a reference": [(reviews[1], True)]}
    report("Confirming a review", lambda each: confirm(*each), {**answers})
    station.verify(probes[6].subject, probes[6].file, transaction="one")
    for probe in probes[7:57]:
        station.verify(probe.subject, probe.file, transaction="many")
    report("Evidence", evidence, {"1 capture": ["one"] * 3, "50 captures": ["many"]})


def time_exporting(stack: Stack) -> None:
    invent_decisions(stack.store, 100_000, 1000)
    host = api(stack, Scope.REVIEWS)
    pages: dict[str, Sequence[int]] = {f"a page of {n}": [n] * 5 for n in (1, 200)}
    report("Listing reviews", lambda limit: host.get("/reviews", params={"limit": limit}), pages)
    periods: dict[str, Sequence[list[str]]]
    periods = {"no decisions": [["--until", "2000-01-01"]], "100,000 decisions": [[]]}
    report("inkgate export", lambda words: command(stack, "export", *words), periods)


def main(corpus: Path) -> None:
    with private_stack() as stack, Crowd(stack.store, ACTOR, 1) as crowd:
        (station,) = crowd.stations
        probes = crowd.gather(customers(corpus), 170)
        report("inkgate --help", partial(command, stack), {"": ["--help"] * 3})
        time_verifying(stack, station, probes[60:])
        time_enrolling(stack, station, read_corpus(corpus).writers)
        time_reviewing(stack, station, probes[:60])
        time_exporting(stack)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
