"""Keeping evidence past the retention time, while a dispute lasts."""

import uuid
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, exists, or_, select

from inkgate.errors import BadInput, NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, checked, checked_note
from inkgate.store.retention import HELD
from inkgate.store.revocations import Revoked, note_hold, note_revocation
from inkgate.store.tables import Decision, Hold
from inkgate.store.work import Store, Work


class HoldView(BaseModel, from_attributes=True):
    id: str
    at: datetime
    placed_by: str | None  # like the note, withheld from other sites
    subject: str | None
    transaction: str | None
    note: str | None


def place_hold(
    store: Store,
    actor: Actor,
    subject: str | None = None,
    transaction: str | None = None,
    note: str | None = None,
) -> HoldView:
    """Places a hold, or returns the same one if it stands. Another note makes a second hold."""
    given = {"subject": subject, "transaction": transaction}
    named = {key: checked(key, IDENTIFIER, id_) for key, id_ in given.items() if id_ is not None}
    if len(named) != 1:
        raise BadInput("A hold names a subject or a transaction, and not both.", "bad_hold")
    note = checked_note(note)
    with store.write() as work:
        captured = select(Decision.subject, Decision.site).filter_by(**named).distinct()
        places = work.sql.execute(captured.where(actor.may_see(Decision))).all()
        people = {subject, *(each.subject for each in places)}
        # The locks make an erasure come wholly before the hold, or meet it.
        enrolled = [work.lock_subject(each) for each in sorted(filter(None, people))]
        if not places and not any(enrolled):
            raise NotFound(f"Nothing is on record for {subject or transaction}.")
        placed = select(Hold).filter_by(**named).where(_is_theirs(actor)).order_by(Hold.at)
        hold = work.sql.scalar(placed.filter_by(note=note) if note else placed)
        if hold is None:
            hold = Hold(id=uuid.uuid4().hex, at=work.now, placed_by=actor.name, note=note, **given)
            # A subject is every site's, so there it goes by who places the hold.
            sites = {each.site for each in places} if transaction else set(actor.sites or ())
            hold.site = sites.pop() if len(sites) == 1 else None
            work.sql.add(hold)
            note_hold(work, hold)
            work.audit(actor.name, "placed a hold", subject, transaction)
        return HoldView.model_validate(hold)


def release_hold(store: Store, actor: Actor, hold_id: str) -> None:
    actor.require_administrator("release a hold")
    with store.write() as work:
        hold = work.sql.get(Hold, checked("hold", IDENTIFIER, hold_id))
        if hold is None:
            raise NotFound(f"There is no hold {hold_id}.")
        work.sql.delete(hold)
        note_revocation(work, Revoked.HOLD, hold.id)
        work.audit(actor.name, "released a hold", hold.subject, hold.transaction)


def list_holds(store: Store, actor: Actor, subject: str | None = None) -> list[HoldView]:
    """Returns holds, the newest first: all, or those on a subject and on their transactions."""
    captured = exists().where(Decision.transaction == Hold.transaction, actor.may_see(Decision))
    on_subject = Hold.subject == subject if subject else Hold.subject.is_not(None)
    if subject:
        captured = captured.where(Decision.subject == subject)
    # Two sites can happen to use one transaction id.
    on_transaction = captured & (Hold.site.is_(None) | _is_theirs(actor))
    query = select(Hold, _is_theirs(actor)).where(on_subject | on_transaction)
    withheld = {"placed_by": None, "note": None}
    with store.read() as work:
        return [
            HoldView.model_validate(hold).model_copy(update={} if is_theirs else withheld)
            for hold, is_theirs in work.sql.execute(query.order_by(Hold.at.desc()))
        ]


def _is_theirs(actor: Actor) -> ColumnElement[bool]:
    return actor.may_see(Hold) | (Hold.placed_by == actor.name)


def refuse_if_held(work: Work, subject: str) -> None:
    held = or_(
        exists().where(Hold.subject == subject),
        select(Decision.id).where(Decision.subject == subject, HELD).exists(),
    )
    if work.sql.scalar(select(held)):
        raise Refusal(f"A hold keeps the evidence of {subject}. Release it first.", "on_hold")
