"""Where four eyes are asked for, references are replaced only once two people have wished it."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.rules.four_eyes import check_second, same_person
from inkgate.store.reviews import review_life
from inkgate.store.tables import Replacement
from inkgate.store.work import Store, Work


class ReplacementView(BaseModel, from_attributes=True):
    subject: str
    at: datetime
    asked_by: str
    station: str | None  # none for an import
    samples: int
    approved_by: str | None


def needs_approval(subject: str) -> Refusal:
    return Refusal(
        f"A second operator must approve replacing the signature of {subject}. The request waits.",
        "needs_approval",
    )


def may_replace(work: Work, actor: Actor, replacement: Replacement) -> bool:
    """True once someone else has asked for the same, or approved it. Else it leaves it waiting.

    The caller holds the subject's lock, and must commit either way.
    """
    if not work.store.settings.four_eyes:
        return True
    first = work.sql.get(Replacement, replacement.subject)
    if first and first.at >= work.now - review_life(work) and _terms(first) == _terms(replacement):
        if not first.approved_by:
            if any(
                same_person(first.asked_by, each) for each in (replacement.asked_by, actor.name)
            ):
                return False
            _approve(work, first, actor, replacement.asked_by)
        work.sql.delete(first)
        return True
    replacement.at, replacement.approved_by = work.now, None
    work.sql.merge(replacement)
    work.audit(
        actor.name,
        "asked to replace a signature",
        replacement.subject,
        replacement.asked_by,
        replacement,
    )
    return False


def waiting_replacements(store: Store, actor: Actor) -> list[ReplacementView]:
    query = select(Replacement).where(actor.may_see(Replacement))
    with store.read() as work:
        fresh = query.where(Replacement.at >= work.now - review_life(work))
        found = work.sql.scalars(fresh.order_by(Replacement.at.desc()))
        return [ReplacementView.model_validate(each) for each in found]


def approve(
    store: Store, actor: Actor, subject: str, reviewer: str | None = None
) -> ReplacementView:
    """The same request, made again, then goes through once."""
    person = checked("reviewer", IDENTIFIER, actor.name if reviewer is None else reviewer)
    with store.write() as work:
        replacement = _waiting(work, actor, subject)
        # A host that named nobody when it asked cannot show that this is someone else.
        for name in (person, actor.name):
            check_second(name, replacement.asked_by)
        if not replacement.approved_by:
            _approve(work, replacement, actor, person)
        return ReplacementView.model_validate(replacement)


def decline(store: Store, actor: Actor, subject: str) -> None:
    with store.write() as work:
        replacement = _waiting(work, actor, subject)
        work.sql.delete(replacement)
        work.audit(actor.name, "declined a replacement", subject, place=replacement)


def _terms(replacement: Replacement) -> tuple[object, ...]:
    return replacement.station, replacement.site, replacement.digest, replacement.samples


def _approve(work: Work, replacement: Replacement, actor: Actor, person: str) -> None:
    replacement.approved_by = person
    work.audit(actor.name, "approved a replacement", replacement.subject, person, replacement)


def _waiting(work: Work, actor: Actor, subject: str) -> Replacement:
    work.lock_subject(checked("subject", IDENTIFIER, subject))
    replacement = actor.get(work, Replacement, subject)
    if replacement is None or replacement.at < work.now - review_life(work):
        raise NotFound(f"No replacement waits for {subject}.")
    return replacement
