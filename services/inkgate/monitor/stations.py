"""Feeds each station's rolling window, and notices one that is faulty or silent."""

from collections import defaultdict
from datetime import timedelta

import msgpack
from sqlalchemy import ColumnElement, func, select

from inkgate.monitor.conditions import update_conditions
from inkgate.monitor.tallies import READINGS, tally_new_decisions
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.rules.station_health import (
    FLEET_LENGTH,
    Attempt,
    Ranges,
    Reading,
    Window,
    has_failed,
    usual_ranges,
)
from inkgate.store.alerts import running_alert
from inkgate.store.cache import hashed_id
from inkgate.store.columns import AnyRow
from inkgate.store.tables import Decision, RegisteredStation
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern

# Captures enough to fill a window's past.
_RECALLED = 500


def count_new_decisions(store: Store) -> int:
    decisions = tally_new_decisions(store)
    attempts = defaultdict(list)
    for decision in decisions:
        if decision.subject:
            attempts[decision.station].append(_attempt(decision))
    if attempts and store.cache.answers():
        with store.read() as work:
            active = work.sql.scalars(
                select(RegisteredStation.name).where(
                    RegisteredStation.name.in_(attempts), ~RegisteredStation.revoked
                )
            )
            fleet = usual_ranges(
                [Reading(*msgpack.unpackb(each)) for each in work.cache.fleet_norms()]
            )
            first_new = min(decision.id for decision in decisions)
            faults = {
                name: _diagnose(work, name, attempts[name], fleet, first_new)
                for name in active.all()
            }
        update_conditions(store, Concern.STATION_FAULT, faults)
    return len(decisions)


def watch_for_silence(store: Store) -> None:
    hours = store.settings.silent_hours
    with store.read() as work:
        since = func.coalesce(RegisteredStation.last_seen_at, RegisteredStation.added_at)
        silent = (since < work.now - timedelta(hours=hours)) & ~RegisteredStation.revoked
        stations = work.sql.execute(
            select(RegisteredStation.name, silent).where(RegisteredStation.name != LOCAL_STATION)
        )
        detail = f"No capture has come for {hours:g} hours."
        faults = {name: detail if is_silent else None for name, is_silent in stations}
    update_conditions(store, Concern.STATION_SILENT, faults)


def _diagnose(
    work: Work, station: str, attempts: list[Attempt], fleet: Ranges | None, first_new: str
) -> str | None:
    cache = work.cache
    packed = cache.window(station)
    window = _unpack(packed) if packed else _recall(work, station, first_new)
    healthy = [window.add(attempt, fleet) for attempt in attempts]
    cache.keep_window(station, msgpack.packb([window.recent, window.past, window.fault]))
    cache.add_fleet_norms([msgpack.packb(each) for each in healthy if each], FLEET_LENGTH)
    return window.fault


def _recall(work: Work, station: str, first_new: str) -> Window:
    """Rebuilds a window that Redis lost, if the station has a fault that must be seen to end."""
    window, alert = Window(), running_alert(work, Concern.STATION_FAULT, station)
    if alert is None:
        return window

    def replay(period: ColumnElement[bool]) -> None:
        theirs = READINGS.where(Decision.station == station, Decision.subject.is_not(None), period)
        latest = theirs.where(Decision.id < first_new).order_by(Decision.id.desc())
        for decision in reversed(work.connection.execute(latest.limit(_RECALLED)).all()):
            window.add(_attempt(decision), None)

    replay(Decision.at <= alert.raised_at)
    window.fault = alert.detail
    replay(Decision.at > alert.raised_at)
    return window


def _attempt(decision: AnyRow) -> Attempt:
    measures = decision.slant, decision.contrast, decision.softness
    reading = None if decision.slant is None else Reading(*measures)
    # Sixteen bits tell fifteen people apart, and identify nobody.
    person = int(hashed_id(decision.subject)[:4], 16)
    return Attempt(person, has_failed(decision.outcome, decision.reason), reading)


def _unpack(packed: bytes) -> Window:
    recent, past, fault = msgpack.unpackb(packed)
    attempts = [Attempt(person, failed, each and Reading(*each)) for person, failed, each in recent]
    return Window(attempts, [Reading(*each) for each in past], fault)
