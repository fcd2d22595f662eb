"""Decisions and their ink.

What every capture runs is built once and bypasses the ORM's unit of work, which would cost as
much as the matcher.
"""

from typing import Any

from sqlalchemy import bindparam, insert, select

from inkgate.rules import recaptures
from inkgate.rules.finding import Finding
from inkgate.store.columns import AnyRow
from inkgate.store.tables import Decision, KeptInk, StoredEnrolment, StoredVisit, Subject
from inkgate.store.work import Work
from inkgate.vocabulary import Purpose, Review

_DECISION_ID = select(Decision.id).where(
    Decision.station == bindparam("station"), Decision.capture_id == bindparam("capture_id")
)
_ADD_DECISION, _ADD_INK = insert(Decision), insert(KeptInk)
# Captures that neither lengthen nor end a run may lie between those that do.
_RUN_SEARCH = 50


def find_decision(work: Work, station: str, capture_id: str) -> Decision | None:
    found = work.connection.scalar(_DECISION_ID, {"station": station, "capture_id": capture_id})
    return work.sql.get(Decision, found) if found else None


def review_of(capture: Decision | AnyRow, visit: StoredVisit | AnyRow | None) -> Review | None:
    """Returns what has become of a capture's review. Only a visit's latest capture carries it."""
    if capture.joined_at:
        return Review.JOINED
    return visit.review if visit and visit.decision_id == capture.id else None


def add_decision(work: Work, **columns: Any) -> None:
    work.connection.execute(_ADD_DECISION, {"at": work.now, **columns})


def keep_ink(work: Work, subject: Subject, decision_id: str, ink: bytes) -> None:
    sealed = work.key(subject).seal(ink)
    work.connection.execute(
        _ADD_INK, {"decision_id": decision_id, "at": work.now, "sealed_ink": sealed}
    )


def captures_of_visit(work: Work, capture: Decision, most: int | None = None) -> list[Decision]:
    """Returns the latest `most` captures of this capture's visit, the oldest first."""
    if capture.visit_id is None:
        return [capture]
    query = select(Decision).filter_by(visit_id=capture.visit_id).order_by(Decision.at.desc())
    return list(reversed(work.sql.scalars(query.limit(most)).all()))


def recaptures_in_a_row(work: Work, subject: str, purpose: Purpose) -> int:
    """Counts the subject's latest unusable captures from the record, when Redis has no count."""
    query = select(Decision).filter_by(subject=subject, purpose=purpose)
    if purpose is Purpose.ENROL and (enrolment := work.sql.get(StoredEnrolment, subject)):
        query = query.where(Decision.at >= enrolment.opened_at)
    latest = work.sql.scalars(query.order_by(Decision.at.desc()).limit(_RUN_SEARCH))
    earlier = [
        (each.at, Finding(each.outcome, each.reason, each.concern))
        for each in latest
        if not (each.visit and each.visit.unattended)
    ]
    return recaptures.run_length(earlier, work.now)
