"""Verifying every row of a manifest, such as a day's cheques, with nobody there to sign again."""

import hashlib
import json
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from inkgate.cli import context
from inkgate.cli.output import report, stderr, with_a_bar
from inkgate.errors import Refusal
from inkgate.operations.enrolling.manifest import Row, read_batch
from inkgate.runtime.files import scan_in
from inkgate.runtime.spreadsheets import csv_header, csv_lines
from inkgate.station import Reply, Station
from inkgate.station.client import unreadable, until_taken
from inkgate.vocabulary import Outcome, Reason, Rectangle, Risk

# Enough for several replicas of each worker, and half of a station's 32 connections.
_AT_ONCE = 16
_DECIDED = (Outcome.ACCEPTED, Outcome.REJECTED, Outcome.REFERRED)
_OF_THE_ROW = ("line", "file", "subject", "transaction")
_OF_THE_REPLY = ("outcome", "reason", "review", "detail", "capture_id")


class _Result(NamedTuple):
    reply: Reply
    decided_before: bool = False


def verify_manifest(
    manifest: Path,
    encoding: str,
    risk: Risk,
    field: Rectangle | None,
    page: int | None,
    station_file: Path | None,
    as_json: bool,
) -> bool:
    """Prints a result for each row, in order. Returns whether every row was decided."""
    rows = [
        replace(row, risk=row.risk or risk, field=row.field or field, page=row.page or page)
        for row in read_batch(manifest.read_bytes(), encoding)
    ]
    outcomes, earlier = Counter[Outcome](), 0
    replies = _in_order(
        partial(_verify, manifest.parent, context.settings().timeout_seconds), rows, station_file
    )
    for row, (reply, decided_before) in zip(
        rows, with_a_bar(replies, "Verifying", len(rows)), strict=True
    ):
        result = {name: getattr(row, name) for name in _OF_THE_ROW}
        result |= {name: getattr(reply, name) for name in _OF_THE_REPLY}
        if as_json:
            report(result, "", as_json)
        else:
            header = "" if outcomes else csv_header(result)
            sys.stdout.buffer.write((header + csv_lines([result.values()])).encode())
            sys.stdout.flush()
        outcomes[reply.outcome] += 1
        earlier += decided_before
    counts = ", ".join(f"{n} {each}" for each, n in outcomes.items())
    stderr.print(f"{len(rows)} {'row' if len(rows) == 1 else 'rows'}: {counts}.")
    if earlier:
        stderr.print(f"{earlier} of them had been decided before, and were not judged again.")
    return outcomes.keys() <= set(_DECIDED)


def _in_order(
    verify: Callable[[Station, Row], _Result], rows: list[Row], station_file: Path | None
) -> Iterator[_Result]:
    """Keeps several rows in flight, each on a connection of its own."""
    free = SimpleQueue[Station]()

    def on_a_free_station(row: Row) -> _Result:
        station = free.get()
        try:
            return verify(station, row)
        finally:
            free.put(station)

    with ExitStack() as stack:
        free.put(stack.enter_context(context.connected_station(station_file)))
        for _ in range(_AT_ONCE - 1):
            free.put(stack.enter_context(context.station(station_file)))
        threads = ThreadPoolExecutor(_AT_ONCE)
        stack.callback(threads.shutdown, cancel_futures=True)
        sent = deque[Future[_Result]]()
        for row in rows:
            sent.append(threads.submit(on_a_free_station, row))
            # One slow row must not leave the workers idle, so more are queued than are sent.
            if len(sent) > 4 * _AT_ONCE:
                yield sent.popleft().result()
        yield from (each.result() for each in sent)


def _verify(folder: Path, seconds: float, station: Station, row: Row) -> _Result:
    """Verifies a row under an id made from its content, so the record answers a second run."""
    try:
        scan = scan_in(folder / row.file)
    except OSError as error:
        return _Result(unreadable(error))
    what = json.dumps([row.subject, row.transaction, row.page, row.field]).encode()
    capture_id = hashlib.sha256(what + scan).hexdigest()[:32]
    before = station.look_up(capture_id)
    submit = partial(
        station.verify, row.subject, scan, transaction=row.transaction, unattended=True
    )
    reply = until_taken(
        lambda id_: submit(
            capture_id=id_, risk=row.risk or Risk.LOW, field=row.field, page=row.page
        ),
        seconds,
        capture_id,
    )
    if reply.reason in (Reason.ATTENDED_STATION, Reason.UNKNOWN_STATION):
        raise Refusal(f"This station cannot send a manifest: {reply.detail}.")
    if reply.outcome not in _DECIDED:
        return _Result(reply)
    # A resend gets the first reply again. A lookup also tells what a review has made of it.
    if before.outcome in _DECIDED:
        return _Result(before, decided_before=True)
    latest = station.look_up(capture_id) if reply.outcome is Outcome.REFERRED else reply
    return _Result(latest if latest.outcome in _DECIDED else reply)
