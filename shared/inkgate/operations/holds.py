"""Keeping evidence past the retention time, while a dispute lasts."""

import uuid
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import exists, or_, select

from inkgate.errors import BadInput, NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, NOTE, checked
from inkgate.store.holds import HELD
from inkgate.store.tables import Decision, Hold
from inkgate.store.work import Store, Work


class HoldView(BaseModel, from_attributes=True):
    id: str
    at: datetime
    placed_by: str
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
    """A hold that stands already is returned as it is."""
    given = {"subject": subject, "transaction": transaction}
    named = {key: checked(key, IDENTIFIER, id_) for key, id_ in given.items() if id_ is not None}
    if len(named) != 1:
        raise BadInput("A hold names a subject or a transaction, and not both.", "bad_hold")
    note = checked("note", NOTE, note or "").strip() or None
    with store.write() as work:
        captured = select(Decision.subject).filter_by(**named).where(actor.may_see(Decision))
        people = work.sql.scalars(captured.distinct().order_by(Decision.subject)).all()
        # The locks make an erasure come wholly before the hold, or meet it.
        enrolled = [work.lock_subject(each) for each in people or [subject] if each]
        if not people and not any(enrolled):
            raise NotFound(f"Nothing is on record for {subject or transaction}.")
        hold = work.sql.scalar(select(Hold).filter_by(**named))
        if hold is None:
            hold = Hold(id=uuid.uuid4().hex, at=work.now, placed_by=actor.name, note=note, **given)
            work.sql.add(hold)
            work.audit(actor.name, "placed a hold", subject, transaction)
        return HoldView.model_validate(hold)


def release_hold(store: Store, actor: Actor, hold_id: str) -> None:
    actor.require_administrator("release a hold")
    with store.write() as work:
        hold = work.sql.get(Hold, checked("hold", IDENTIFIER, hold_id))
        if hold is None:
            raise NotFound(f"There is no hold {hold_id}.")
        work.sql.delete(hold)
        work.audit(actor.name, "released a hold", hold.subject, hold.transaction)


def list_holds(store: Store, actor: Actor, subject: str | None = None) -> list[HoldView]:
    """The newest first. With a subject, those on them or on one of their transactions."""
    query = select(Hold).order_by(Hold.at.desc())
    captured = exists().where(Decision.transaction == Hold.transaction, actor.may_see(Decision))
    if subject:
        query = query.where(
            or_(Hold.subject == subject, captured.where(Decision.subject == subject))
        )
    else:
        query = query.where(or_(Hold.subject.is_not(None), captured))
    with store.read() as work:
        return [HoldView.model_validate(hold) for hold in work.sql.scalars(query)]


def refuse_if_held(work: Work, subject: str) -> None:
    held = or_(
        exists().where(Hold.subject == subject),
        select(Decision.id).where(Decision.subject == subject, HELD).exists(),
    )
    if work.sql.scalar(select(held)):
        raise Refusal(f"A hold keeps the evidence of {subject}. Release it first.", "on_hold")
