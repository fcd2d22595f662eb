"""Feeds each station's rolling window, and notices one that is faulty or silent."""

from collections import defaultdict
from datetime import timedelta

import msgpack
from sqlalchemy import select

from inkgate.monitor.conditions import update_conditions
from inkgate.monitor.health import (
    FLEET_LENGTH,
    Attempt,
    Ranges,
    Reading,
    Window,
    has_failed,
    usual_ranges,
)
from inkgate.monitor.tallies import NewDecision, tally_new_decisions
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.store.cache import Cache, blind
from inkgate.store.tables import RegisteredStation
from inkgate.store.work import Store
from inkgate.vocabulary import Concern


def count_new_decisions(store: Store) -> int:
    decisions = tally_new_decisions(store)
    attempts = defaultdict(list)
    for decision in decisions:
        if decision.subject:
            attempts[decision.station].append(_attempt(decision))
    if attempts:
        with store.read() as work:
            active = work.sql.scalars(
                select(RegisteredStation.name).where(
                    RegisteredStation.name.in_(attempts), ~RegisteredStation.revoked
                )
            )
            fleet = usual_ranges(
                [Reading(*msgpack.unpackb(each)) for each in work.cache.fleet_norms()]
            )
            faults = {
                name: _diagnose(work.cache, name, attempts[name], fleet) for name in active.all()
            }
        update_conditions(store, Concern.STATION_FAULT, faults)
    return len(decisions)


def watch_for_silence(store: Store) -> None:
    hours = store.settings.silent_hours
    with store.read() as work:
        silent = (
            RegisteredStation.last_seen_at < work.now - timedelta(hours=hours)
        ) & ~RegisteredStation.revoked
        stations = work.sql.execute(
            select(RegisteredStation.name, silent).where(RegisteredStation.name != LOCAL_STATION)
        )
        detail = f"No capture has come for {hours:g} hours."
        faults = {name: detail if is_silent else None for name, is_silent in stations}
    update_conditions(store, Concern.STATION_SILENT, faults)


def _diagnose(
    cache: Cache, station: str, attempts: list[Attempt], fleet: Ranges | None
) -> str | None:
    window = _unpack(cache.window(station))
    healthy = [window.add(attempt, fleet) for attempt in attempts]
    cache.keep_window(station, msgpack.packb([window.recent, window.past, window.fault]))
    cache.add_fleet_norms([msgpack.packb(each) for each in healthy if each], FLEET_LENGTH)
    return window.fault


def _attempt(decision: NewDecision) -> Attempt:
    measures = decision.slant, decision.contrast, decision.softness
    reading = None if decision.slant is None else Reading(*measures)
    # Sixteen bits tell fifteen people apart, and identify nobody.
    person = int(blind(decision.subject)[:4], 16)
    return Attempt(person, has_failed(decision.outcome, decision.reason), reading)


def _unpack(packed: bytes | None) -> Window:
    recent, past, fault = msgpack.unpackb(packed) if packed else ([], [], None)
    attempts = [Attempt(person, failed, each and Reading(*each)) for person, failed, each in recent]
    return Window(attempts, [Reading(*each) for each in past], fault)
