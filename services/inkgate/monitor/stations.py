"""Feeds new decisions to each station's tallies and rolling window."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgpack
from sqlalchemy import Row, select, true, update

from inkgate.monitor.health import (
    FLEET_LENGTH,
    Ranges,
    Reading,
    Visit,
    Window,
    has_failed,
    usual_ranges,
)
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.store.alerts import running_stations, set_condition
from inkgate.store.cache import blind
from inkgate.store.tables import FLEET, Decision, Station, Tally
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Outcome

BATCH = 500

_NEW_DECISIONS = (
    select(
        *(Decision.id, Decision.at, Decision.station, Decision.subject),
        *(Decision.outcome, Decision.reason, Decision.concern),
        *(Decision.slant, Decision.quality, Decision.contrast),
    )
    .where(Decision.untallied == true())
    .order_by(Decision.id)
    .limit(BATCH)
)

NewDecision = Row[*tuple[Any, ...]]


def count_new_decisions(store: Store) -> int:
    with store.write() as work:
        work.take_turn("monitor")
        decisions = work.sql.execute(_NEW_DECISIONS).all()
        if not decisions:
            return 0
        by_station = defaultdict(list)
        for decision in decisions:
            by_station[decision.station].append(decision)
        fleet = usual_ranges([Reading(*msgpack.unpackb(each)) for each in work.cache.fleet_norms()])
        for name, own in by_station.items():
            station = work.sql.get_one(Station, name)
            station.last_seen_at = own[-1].at
            _tally(work, name, own)
            if not station.revoked:
                _diagnose(work, station, own, fleet)
        _tally(work, FLEET, decisions)
        counted = [decision.id for decision in decisions]
        work.connection.execute(
            update(Decision).where(Decision.id.in_(counted)).values(untallied=None)
        )
        return len(decisions)


def watch_for_silence(store: Store) -> None:
    hours = store.settings.silent_hours
    with store.write() as work:
        work.take_turn("monitor")
        is_silent = (Station.last_seen_at < work.now - timedelta(hours=hours)) & ~Station.revoked
        has_alert = Station.name.in_(running_stations(Concern.STATION_SILENT))
        changed = select(Station, has_alert).where(
            is_silent != has_alert, Station.name != LOCAL_STATION
        )
        for station, back in work.sql.execute(changed).all():
            detail = None if back else f"No capture has come for {hours:g} hours."
            set_condition(work, Concern.STATION_SILENT, station, detail)


def _tally(work: Work, station: str, decisions: Sequence[NewDecision]) -> None:
    groups = defaultdict(list)
    for decision in decisions:
        hour = decision.at.replace(minute=0, second=0, microsecond=0)
        groups[hour, _result(decision)].append(decision)
    for (hour, result), group in groups.items():
        tally = work.sql.get(Tally, (station, hour, result)) or Tally(
            station=station,
            hour=hour,
            result=result,
            captures=0,
            measured=0,
            slant_sum=0,
            quality_sum=0,
        )
        measured = [decision for decision in group if decision.slant is not None]
        tally.captures += len(group)
        tally.measured += len(measured)
        tally.slant_sum += sum(decision.slant for decision in measured)
        tally.quality_sum += sum(decision.quality for decision in measured)
        work.sql.add(tally)


def _result(decision: NewDecision) -> str:
    if decision.outcome is Outcome.RECAPTURE:
        return str(decision.reason)
    if decision.concern is Concern.TOO_MANY_RECAPTURES:
        return str(decision.concern)
    return str(decision.outcome)


def _diagnose(
    work: Work, station: Station, decisions: Sequence[NewDecision], fleet: Ranges | None
) -> None:
    window = _unpack(work.cache.window(station.name))
    healthy = [window.add(_visit(decision), fleet) for decision in decisions if decision.subject]
    work.cache.keep_window(station.name, msgpack.packb([window.recent, window.past, window.fault]))
    work.cache.add_fleet_norms([msgpack.packb(each) for each in healthy if each], FLEET_LENGTH)
    set_condition(work, Concern.STATION_FAULT, station, window.fault)


def _visit(decision: NewDecision) -> Visit:
    reading = None if decision.slant is None else Reading(decision.slant, decision.contrast)
    # Sixteen bits tell fifteen people apart, and identify nobody.
    person = int(blind(decision.subject)[:4], 16)
    return Visit(person, has_failed(decision.outcome, decision.reason), reading)


def _unpack(packed: bytes | None) -> Window:
    recent, past, fault = msgpack.unpackb(packed) if packed else ([], [], None)
    visits = [Visit(person, failed, each and Reading(*each)) for person, failed, each in recent]
    return Window(visits, [Reading(*each) for each in past], fault)
