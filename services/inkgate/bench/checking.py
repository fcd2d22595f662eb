"""Holds each reply of a load run against the record, and the record against the engine."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import select

from inkgate.bench.load import Trip
from inkgate.signature import Scan, inspect_file, search
from inkgate.store.tables import Decision, Subject
from inkgate.store.work import Store, Work
from inkgate.templates.building import load_model
from inkgate.vocabulary import Concern, MatcherName, Reason

# Many subjects share one writer's files and template.
_inspect = cache(inspect_file)


@cache
def _score(matcher: MatcherName, model: bytes, scan: Scan) -> float:
    return search(matcher, model, scan).comparison.score


def wrong_outcomes(store: Store, trips: Sequence[Trip]) -> Iterator[str]:
    for trip in trips:
        with store.read() as work:
            if fault := _fault(work, trip):
                yield f"capture {trip.reply.capture_id}: {fault}"


def _fault(work: Work, trip: Trip) -> str | None:
    reply = trip.reply
    query = select(Decision).filter_by(subject=trip.probe.subject, capture_id=reply.capture_id)
    decisions = work.sql.scalars(query).all()
    recorded = [(each.outcome, each.reason) for each in decisions]
    if recorded != [(reply.outcome, reply.reason)]:
        return f"the reply was {reply.outcome}, and the record has {recorded}"
    decision, found = decisions[0], _inspect(trip.probe.file)
    if found.fault or found.defect or not found.scan or not found.ink:
        return None if decision.score is None else "an unusable scan was scored"
    if decision.score is None or decision.matcher is None:
        asked_again = (
            reply.reason is Reason.SLANT or decision.concern is Concern.TOO_MANY_RECAPTURES
        )
        return None if asked_again else f"a usable scan was {reply.outcome} with no score"
    subject = work.sql.get_one(Subject, trip.probe.subject)
    model = load_model(work, subject, decision.matcher)
    score = _score(decision.matcher, model, found.scan)
    if not math.isclose(score, decision.score, abs_tol=1e-3):
        return f"the stack scored {decision.score}, and the engine alone {score}"
    return None
