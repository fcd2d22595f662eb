"""The decision log."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Select, and_, exists, or_, select
from sqlalchemy.orm import Bundle

from inkgate.errors import BadInput, NotFound
from inkgate.operations.actor import Actor
from inkgate.rules.visits import JUDGEMENTS, final_outcome
from inkgate.runtime.spreadsheets import csv_header, csv_lines
from inkgate.store.columns import AnyRow
from inkgate.store.decisions import review_of
from inkgate.store.tables import Decision, StoredVisit
from inkgate.store.work import Store, Work
from inkgate.vocabulary import (
    Attestation,
    Concern,
    MatcherName,
    Outcome,
    Purpose,
    Reason,
    Rectangle,
    Review,
    Risk,
    VisitResult,
)

_BATCH = 1000


class OutcomeView(BaseModel):
    id: str
    at: datetime
    site: str
    station: str
    capture_id: str
    transaction: str | None
    subject: str | None
    purpose: Purpose | None
    risk: Risk
    outcome: Outcome
    reason: Reason | None
    concern: Concern | None
    final_outcome: Outcome
    review: Review | None
    reviewed_by: str | None
    reviewed_at: datetime | None
    matcher: MatcherName | None
    score: float | None
    slant: float | None
    quality: int | None
    received_at: datetime | None
    visit_id: str | None
    file_sha256: str | None
    template_id: str | None
    engine_version: int | None
    accept_from: float | None
    reject_below: float | None
    forged_share: float | None
    genuine_share: float | None
    proposed_by: str | None
    attestation: Attestation | None
    visit_result: VisitResult | None
    look: int | None
    mean_score: float | None
    profile: str | None
    unattended: bool
    shadow_outcome: Outcome | None
    shadow_concern: Concern | None
    place: Rectangle | None


_OWN_FIELDS = [name for name in OutcomeView.model_fields if hasattr(Decision, name)]
_VISIT_FIELDS = ["id", "decision_id", "result", "concern", "unattended", "shadow", "disputed"]
_VISIT_FIELDS += ["vouched", "review", "reviewed_by", "reviewed_at", "proposed_by"]
_own_values = attrgetter(*_OWN_FIELDS)
# An export reads plain rows, which take far less time than the ORM's objects.
_ROWS: Select[AnyRow, AnyRow] = select(
    Bundle("capture", *(getattr(Decision, name) for name in [*_OWN_FIELDS, "joined_at"])),
    Bundle("visit", *(getattr(StoredVisit, name) for name in _VISIT_FIELDS)),
).outerjoin_from(Decision, StoredVisit, StoredVisit.id == Decision.visit_id)


@dataclass(frozen=True)
class Wanted:
    """Which decisions. `until` is the first moment left out, and `outcome` is the final one."""

    since: datetime | None = None
    until: datetime | None = None
    station: str | None = None
    subject: str | None = None
    transaction: str | None = None
    capture_id: str | None = None
    outcome: Outcome | None = None
    reviewer: str | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.since:
            yield Decision.at >= self.since
        if self.until:
            yield Decision.at < self.until
        if self.outcome:
            yield _finally(self.outcome)
        if self.reviewer is not None:
            reviewed = select(StoredVisit.decision_id).filter_by(reviewed_by=self.reviewer)
            yield Decision.id.in_(reviewed)
        for column, value in (
            (Decision.station, self.station),
            (Decision.subject, self.subject),
            (Decision.transaction, self.transaction),
            (Decision.capture_id, self.capture_id),
        ):
            if value is not None:
                yield column == value


def _finally(outcome: Outcome) -> ColumnElement[bool]:
    """Returns the condition that a decision's final outcome, after any review, is this one."""

    def answered(*reviews: Review) -> ColumnElement[bool]:
        carries = StoredVisit.id == Decision.visit_id, StoredVisit.decision_id == Decision.id
        return exists().where(*carries, StoredVisit.review.in_(reviews)).correlate(Decision)

    judged_so = [review for review, result in JUDGEMENTS.items() if result is outcome]
    return or_(and_(Decision.outcome == outcome, ~answered(*JUDGEMENTS)), answered(*judged_so))


def view_of(decision: Decision) -> OutcomeView:
    return _view(decision, decision.visit)


def _view(capture: Decision | AnyRow, visit: StoredVisit | AnyRow | None) -> OutcomeView:
    """Joins a capture's own fields to its visit's, as those bear on this capture."""
    review = review_of(capture, visit)
    carried = visit if visit and visit.decision_id == capture.id else None
    shadow = visit if visit and visit.shadow else None
    # A visit's first look, whose id it bears, stands for all its looks.
    vouched = visit and (visit.id if capture.look else capture.id) in visit.vouched
    attestation = Attestation.VOUCHED if vouched else None
    return OutcomeView(
        **dict(zip(_OWN_FIELDS, _own_values(capture), strict=True)),
        final_outcome=final_outcome(capture.outcome, review),
        review=review,
        reviewed_by=carried.reviewed_by if carried else None,
        reviewed_at=carried.reviewed_at if carried else capture.joined_at,
        proposed_by=carried.proposed_by if carried else None,
        attestation=Attestation.DISPUTED if visit and visit.disputed else attestation,
        visit_result=visit.result if visit and not shadow else None,
        unattended=bool(visit and visit.unattended),
        shadow_outcome=Outcome(shadow.result)
        if shadow and capture.outcome is Outcome.REFERRED
        else None,
        shadow_concern=shadow.concern if shadow else None,
    )


def visible_decision(work: Work, actor: Actor, decision_id: str) -> Decision:
    decision = actor.get(work, Decision, decision_id)
    if decision is None:
        raise NotFound("There is no such capture.")
    return decision


def find_outcomes(
    store: Store, actor: Actor, limit: int = 50, cursor: str | None = None, **wanted: Any
) -> list[OutcomeView]:
    """Returns a page of outcomes, the newest first. It takes the fields of Wanted.

    The last id of one page is the `cursor` for the next.
    """
    query = select(Decision).where(*Wanted(**wanted).conditions())
    with store.read() as work:
        if cursor:
            last = actor.get(work, Decision, cursor)
            if last is None:
                raise BadInput("cursor: there is no outcome with this id.", "bad_cursor")
            query = query.where(
                Decision.at <= last.at, (Decision.at < last.at) | (Decision.id < cursor)
            )
        query = query.order_by(Decision.at.desc(), Decision.id.desc()).limit(limit)
        # One site's come in order from an index. Several sites' at once would all be sorted.
        of_each = (query.where(each.may_see(Decision)) for each in actor.site_by_site())
        found = [decision for one in of_each for decision in work.sql.scalars(one)]
        found.sort(key=lambda decision: (decision.at, decision.id), reverse=True)
        return [view_of(decision) for decision in found[:limit]]


def export_csv(store: Store, actor: Actor, **wanted: Any) -> Iterator[str]:
    """Yields the decision log as CSV, the oldest first, a batch at a time."""
    query = _ROWS.where(actor.may_see(Decision), *Wanted(**wanted).conditions())
    query = query.order_by(Decision.at, Decision.id).limit(_BATCH)
    with store.write() as work:
        work.audit(actor.name, "exported the decision log")
    yield csv_header(OutcomeView.model_fields)
    rest = query
    while True:
        # A transaction for each batch, so that a slow reader holds nothing open.
        with store.read() as work:
            rows = work.sql.execute(rest).all()
        batch = [_view(capture, visit if visit.id else None) for capture, visit in rows]
        if not batch:
            return
        yield csv_lines(each.model_dump(mode="json").values() for each in batch)
        last = batch[-1]
        rest = query.where(
            Decision.at >= last.at, (Decision.at > last.at) | (Decision.id > last.id)
        )
