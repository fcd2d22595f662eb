"""Feeds each station's rolling window, and notices one that is faulty or silent."""

from collections import defaultdict
from datetime import timedelta

import msgpack
from sqlalchemy import select

from inkgate.monitor.conditions import update_conditions
from inkgate.monitor.health import (
    FLEET_LENGTH,
    Ranges,
    Reading,
    Visit,
    Window,
    has_failed,
    usual_ranges,
)
from inkgate.monitor.tallies import NewDecision, tally_new_decisions
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.store.cache import Cache, blind
from inkgate.store.tables import Station
from inkgate.store.work import Store
from inkgate.vocabulary import Concern


def count_new_decisions(store: Store) -> int:
    decisions = tally_new_decisions(store)
    visits = defaultdict(list)
    for decision in decisions:
        if decision.subject:
            visits[decision.station].append(_visit(decision))
    if visits:
        with store.read() as work:
            active = work.sql.scalars(
                select(Station.name).where(Station.name.in_(visits), ~Station.revoked)
            )
            fleet = usual_ranges(
                [Reading(*msgpack.unpackb(each)) for each in work.cache.fleet_norms()]
            )
            faults = {
                name: _diagnose(work.cache, name, visits[name], fleet) for name in active.all()
            }
        update_conditions(store, Concern.STATION_FAULT, faults)
    return len(decisions)


def watch_for_silence(store: Store) -> None:
    hours = store.settings.silent_hours
    with store.read() as work:
        silent = (Station.last_seen_at < work.now - timedelta(hours=hours)) & ~Station.revoked
        stations = work.sql.execute(
            select(Station.name, silent).where(Station.name != LOCAL_STATION)
        )
        detail = f"No capture has come for {hours:g} hours."
        faults = {name: detail if is_silent else None for name, is_silent in stations}
    update_conditions(store, Concern.STATION_SILENT, faults)


def _diagnose(cache: Cache, station: str, visits: list[Visit], fleet: Ranges | None) -> str | None:
    window = _unpack(cache.window(station))
    healthy = [window.add(visit, fleet) for visit in visits]
    cache.keep_window(station, msgpack.packb([window.recent, window.past, window.fault]))
    cache.add_fleet_norms([msgpack.packb(each) for each in healthy if each], FLEET_LENGTH)
    return window.fault


def _visit(decision: NewDecision) -> Visit:
    measures = decision.slant, decision.contrast, decision.softness
    reading = None if decision.slant is None else Reading(*measures)
    # Sixteen bits tell fifteen people apart, and identify nobody.
    person = int(blind(decision.subject)[:4], 16)
    return Visit(person, has_failed(decision.outcome, decision.reason), reading)


def _unpack(packed: bytes | None) -> Window:
    recent, past, fault = msgpack.unpackb(packed) if packed else ([], [], None)
    visits = [Visit(person, failed, each and Reading(*each)) for person, failed, each in recent]
    return Window(visits, [Reading(*each) for each in past], fault)
