"""Requests to replace a subject's references, where that takes two people."""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.rules import four_eyes
from inkgate.rules.four_eyes import Person, Proposal
from inkgate.store.lapses import review_life
from inkgate.store.tables import Replacement
from inkgate.store.work import Store, Work


class ReplacementView(BaseModel, from_attributes=True):
    subject: str
    at: datetime
    asked_by: str
    station: str | None  # none for an import
    samples: int
    approved_by: str | None
    may_approve: bool = Field(True, exclude=True)  # the caller is not whoever asked


def needs_approval(subject: str) -> Refusal:
    return Refusal(
        f"A second operator must approve replacing the signature of {subject}. The request waits.",
        "needs_approval",
    )


def may_replace(work: Work, actor: Actor, operator: str | None, asked: Replacement) -> bool:
    """Whether a second person has approved this request. If not, it is left waiting for one.

    The caller holds the subject's lock, and must commit either way.
    """
    if not work.store.settings.four_eyes:
        return True
    person = actor.person(operator)
    asked.asked_by, asked.asker_id, asked.asked_via = person.name, person.id, person.via
    asked.at, asked.approved_by = work.now, None
    row = work.sql.get(Replacement, asked.subject)
    waiting, new = _unless_lapsed(work, row), _proposal(asked)
    stands = four_eyes.propose(waiting, new)
    if stands is new:
        work.sql.merge(asked)
        work.audit(actor.name, "asked to replace a signature", asked.subject, person.name, asked)
    elif row and stands.approved_by:
        _note_approval(work, actor, row, stands)
        work.sql.delete(row)
    return stands.approved_by is not None


def not_lapsed(work: Work) -> ColumnElement[bool]:
    return Replacement.at >= work.now - review_life(work)


def waiting_replacements(store: Store, actor: Actor) -> list[ReplacementView]:
    query = select(Replacement).where(actor.may_see(Replacement)).order_by(Replacement.at.desc())
    with store.read() as work:
        found = work.sql.scalars(query.where(not_lapsed(work)))
        return [
            ReplacementView.model_validate(each).model_copy(
                update={"may_approve": not _proposal(each).by.may_be(actor.person())}
            )
            for each in found
        ]


def approve(
    store: Store, actor: Actor, subject: str, reviewer: str | None = None
) -> ReplacementView:
    """Approves a request, so that it goes through once when it is made again."""
    with store.write() as work:
        row = _waiting(work, actor, subject)
        _note_approval(work, actor, row, four_eyes.approve(_proposal(row), actor.person(reviewer)))
        return ReplacementView.model_validate(row)


def decline(store: Store, actor: Actor, subject: str) -> None:
    """Ends a request, whoever made it."""
    with store.write() as work:
        row = _waiting(work, actor, subject)
        work.sql.delete(row)
        work.audit(actor.name, "declined a replacement", subject, place=row)


def _proposal(row: Replacement) -> Proposal:
    terms = row.station, row.site, row.digest, row.samples
    return Proposal(
        Person(row.asked_by, row.asker_id, row.asked_via), row.at, terms, row.approved_by
    )


def _unless_lapsed(work: Work, row: Replacement | None) -> Proposal | None:
    return four_eyes.unless_lapsed(_proposal(row) if row else None, work.now, review_life(work))


def _note_approval(work: Work, actor: Actor, row: Replacement, approved: Proposal) -> None:
    if not row.approved_by:
        row.approved_by = approved.approved_by
        work.audit(actor.name, "approved a replacement", row.subject, row.approved_by, row)


def _waiting(work: Work, actor: Actor, subject: str) -> Replacement:
    work.lock_subject(checked("subject", IDENTIFIER, subject))
    row = actor.get(work, Replacement, subject)
    if row is None or _unless_lapsed(work, row) is None:
        raise NotFound(f"No replacement waits for {subject}.")
    return row
