"""Visits, to and from their rows."""

from dataclasses import fields, replace
from typing import Any

from sqlalchemy import bindparam, exists, insert, inspect, select, update

from inkgate.protocol.messages import Ticket
from inkgate.rules.four_eyes import Person, Proposal
from inkgate.rules.looks import Look
from inkgate.rules.visits import VISIT_TIME, Scored, Visit, is_unlike
from inkgate.store.columns import AnyRow
from inkgate.store.lapses import review_life
from inkgate.store.tables import Decision, StoredVisit, Subject
from inkgate.store.tables.visits import OPEN, PENDING
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, Origin, Outcome, VisitResult

_CONVERTED = ("signatures", "reviewer", "proposal", "vouched", "removed")
_PLAIN = [each.name for each in fields(Visit) if each.name not in _CONVERTED]
_COLUMN = {name: inspect(StoredVisit).columns[name].name for name in _PLAIN}

# Every probe runs these, so they are built once and bypass the ORM's unit of work.
_ADD = insert(StoredVisit)
_SAVE = update(StoredVisit).where(StoredVisit.id == bindparam("visit"))
_ROWS = select(
    *(each.class_attribute.label(each.key) for each in inspect(StoredVisit).column_attrs)
)
_BY_ID = _ROWS.where(StoredVisit.id == bindparam("visit"))
_OPEN = _ROWS.where(
    StoredVisit.subject == bindparam("subject"),
    StoredVisit.at > bindparam("since"),
    OPEN,
    # Another matcher's scores are on another scale.
    exists().where(Decision.id == StoredVisit.id, Decision.matcher == bindparam("matcher")),
).with_for_update(of=StoredVisit)
_ACCEPTED = _ROWS.where(
    StoredVisit.subject == bindparam("subject"),
    StoredVisit.at >= bindparam("since"),
    StoredVisit.result == VisitResult.ACCEPTED,
)
_SIGNATURES = (
    select(Decision.id, Decision.score, Decision.risk, Decision.concern, Decision.look)
    .add_columns(Decision.doubtful, Decision.qualifies, Decision.reject_below)
    .where(Decision.visit_id == bindparam("visit"), Decision.outcome != Outcome.INVALID)
    .where(Decision.score.is_not(None))
    .where(Decision.look.is_not(None) | Decision.id.in_(bindparam("named", expanding=True)))
    .order_by(Decision.look.nulls_last(), Decision.at)
)


def arrival_of(work: Work, ticket: Ticket, subject: Subject | None) -> Visit:
    """Returns the visit that a capture would begin, if it carries on no other."""
    return Visit(
        id=ticket.decision_id,
        subject=ticket.subject,
        station=ticket.station,
        transaction=ticket.transaction,
        began_at=work.now,
        references=subject.references if subject else 0,
        decision_id=ticket.decision_id,
        at=work.now,
        risk=ticket.risk,
        unattended=ticket.unattended,
        shadow=ticket.shadow,
    )


def open_visits(work: Work, arrival: Visit) -> list[Visit]:
    """Locks and returns the subject's open visits. Only the arrival's own has its signatures."""
    if arrival.unattended:
        return []
    values = {"subject": arrival.subject, "since": work.now - VISIT_TIME}
    rows = work.connection.execute(_OPEN, values | {"matcher": work.store.settings.matcher})
    visits = map(_without_signatures, rows.all())
    return [_with_signatures(work, each) if each.takes(arrival) else each for each in visits]


def recent_visits(work: Work, arrival: Visit) -> list[Visit]:
    """Returns the open visits, and those that were accepted since the first of them began."""
    if not (unfinished := open_visits(work, arrival)):
        return []
    values = {"subject": arrival.subject, "since": min(each.began_at for each in unfinished)}
    return [*unfinished, *map(_without_signatures, work.connection.execute(_ACCEPTED, values))]


def waiting_reviews(work: Work, arrival: Visit) -> list[Visit]:
    """Locks and returns the visits whose review a capture could join, the newest first."""
    if arrival.unattended:
        return []
    query = select(StoredVisit).filter_by(
        subject=arrival.subject, station=arrival.station, transaction=arrival.transaction
    )
    query = query.where(PENDING, StoredVisit.at >= work.now - review_life(work))
    rows = work.sql.scalars(query.order_by(StoredVisit.at.desc()).with_for_update()).all()
    return [visit_of(work, row) for row in rows]


def lock_visit_of(work: Work, capture: Decision) -> tuple[Visit, Subject | None]:
    """Locks a verification's subject and then its visit, which is the order everywhere."""
    subject = work.lock_subject(capture.subject) if capture.subject else None
    work.sql.refresh(capture)
    if capture.visit is None:
        _give_a_visit(work, capture, subject)
    work.sql.refresh(capture.visit, with_for_update=True)
    assert capture.visit
    return visit_of(work, capture.visit, also=capture.id), subject


def load_visit(work: Work, visit_id: str) -> Visit:
    return visit_of(work, work.connection.execute(_BY_ID, {"visit": visit_id}).one())


def visit_of(work: Work, row: StoredVisit | AnyRow, also: str | None = None) -> Visit:
    return _with_signatures(work, _without_signatures(row), also)


def insert_visit(work: Work, visit: Visit, site: str, to_learn: Origin | None = None) -> None:
    work.connection.execute(_ADD, _columns(visit) | {"site": site, "to_learn": to_learn})


def update_visit(work: Work, visit: Visit, **more: object) -> None:
    """Writes the row alone. `templates.learning.save_visit` also sees to the references."""
    work.connection.execute(_SAVE, _columns(visit) | more | {"visit": visit.id})


def _give_a_visit(work: Work, capture: Decision, subject: Subject | None) -> None:
    """Makes a visit for an unusable scan, which has none until someone disputes it."""
    references = subject.references if subject else 0
    where = capture.subject, capture.station, capture.transaction
    visit = Visit(capture.id, *where, capture.at, references, capture.id, capture.at, capture.risk)
    insert_visit(work, replace(visit, result=VisitResult.UNJUDGED), capture.site)
    capture.visit_id = visit.id
    work.sql.flush()
    work.sql.refresh(capture)


def _without_signatures(row: StoredVisit | AnyRow) -> Visit:
    proposer = Person(row.proposed_by or "", row.proposer_id)
    return Visit(
        **{name: getattr(row, name) for name in _PLAIN},
        reviewer=Person(row.reviewed_by, row.reviewer_id) if row.reviewed_by else None,
        proposal=Proposal(proposer, row.proposed_at) if row.proposed_at else None,
        vouched=frozenset(row.vouched),
        removed=frozenset(row.removed),
    )


def _with_signatures(work: Work, visit: Visit, also: str | None = None) -> Visit:
    """Loads its looks. Any number of captures can join it, so of those only the named are read."""
    named = {visit.id, visit.decision_id, visit.added, also, *visit.vouched} - {None}
    captures = work.connection.execute(_SIGNATURES, {"visit": visit.id, "named": list(named)})
    return replace(visit, signatures=tuple(map(_scored, captures)))


def _scored(capture: AnyRow) -> Scored:
    look = Look(
        capture.score,
        capture.risk,
        replay=capture.concern is Concern.REPLAY,
        doubtful=bool(capture.doubtful),
        unfit=capture.concern is Concern.UNFIT_TEMPLATE,
    )
    unlike = is_unlike(capture.score, capture.reject_below)
    return Scored(capture.id, look, bool(capture.look), unlike, bool(capture.qualifies))


def _columns(visit: Visit) -> dict[str, Any]:
    reviewer, proposal = visit.reviewer, visit.proposal
    return {_COLUMN[name]: getattr(visit, name) for name in _PLAIN} | {
        "reviewed_by": reviewer and reviewer.name,
        "reviewer_id": reviewer and reviewer.id,
        "proposed_by": proposal and proposal.by.name,
        "proposer_id": proposal and proposal.by.id,
        "proposed_at": proposal and proposal.at,
        "vouched": sorted(visit.vouched),
        "removed": sorted(visit.removed),
    }
