"""Counts each new decision once, for its station and for the fleet."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select, true, update

from inkgate.store.columns import AnyRow
from inkgate.store.events import tell_of_decisions
from inkgate.store.figures import hour_of
from inkgate.store.tables import FLEET, Decision, RegisteredStation, Tally
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern

BATCH = 500

READINGS = select(
    *(Decision.id, Decision.at, Decision.station, Decision.subject),
    *(Decision.outcome, Decision.reason, Decision.concern),
    *(Decision.slant, Decision.quality, Decision.contrast, Decision.softness),
)
_NEW_DECISIONS = READINGS.where(Decision.untallied == true()).order_by(Decision.id).limit(BATCH)


def tally_new_decisions(store: Store) -> Sequence[AnyRow]:
    if store.row(_NEW_DECISIONS.limit(1)) is None:
        return []
    with store.write() as work:
        work.advisory_lock("tallies")
        # Waiting for one that a worker is joining to a review could deadlock with that worker.
        free = _NEW_DECISIONS.with_for_update(skip_locked=True)
        decisions: Sequence[AnyRow] = work.connection.execute(free).all()
        if decisions:
            _add_to_tallies(work, decisions)
            last_seen = {decision.station: decision.at for decision in decisions}
            rows = [{"name": name, "last_seen_at": at} for name, at in last_seen.items()]
            work.sql.execute(update(RegisteredStation), rows)
            ids = [decision.id for decision in decisions]
            tell_of_decisions(work, ids)
            counted = Decision.id.in_(ids)
            work.connection.execute(update(Decision).where(counted).values(untallied=None))
    return decisions


def _add_to_tallies(work: Work, decisions: Sequence[AnyRow]) -> None:
    groups: defaultdict[tuple[str, datetime, str], list[AnyRow]] = defaultdict(list)
    for decision in decisions:
        hour = hour_of(decision.at)
        for station in (decision.station, FLEET):
            groups[station, hour, _result(decision)].append(decision)
    stations, hours, _ = map(set, zip(*groups, strict=True))
    begun = select(Tally).where(Tally.station.in_(stations), Tally.hour.in_(hours))
    tallies = {(each.station, each.hour, each.result): each for each in work.sql.scalars(begun)}
    for (station, hour, result), group in groups.items():
        tally = tallies.get((station, hour, result))
        if tally is None:
            nothing = dict.fromkeys(["captures", "measured", "slant_sum", "quality_sum"], 0)
            work.sql.add(tally := Tally(station=station, hour=hour, result=result, **nothing))
        measured = [decision for decision in group if decision.slant is not None]
        tally.captures += len(group)
        tally.measured += len(measured)
        tally.slant_sum += sum(decision.slant for decision in measured)
        tally.quality_sum += sum(decision.quality for decision in measured)


def _result(decision: AnyRow) -> str:
    if decision.reason:
        return str(decision.reason)
    if decision.concern in (Concern.TOO_MANY_RECAPTURES, Concern.SHADOW):
        return str(decision.concern)
    return str(decision.outcome)
