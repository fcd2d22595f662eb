"""A subject's earlier signatures, as far as they are needed to know a copy."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, insert, or_, select, update

from inkgate.rules.replays import Standing, forgotten
from inkgate.store.tables import Decision, Fingerprint, Subject
from inkgate.store.work import Work
from inkgate.vocabulary import Reason

_SEALED = select(Fingerprint.sealed_fingerprint).where(Fingerprint.subject == bindparam("subject"))
_ADD = insert(Fingerprint)
# Looking for those past their allowance costs as much as reading them all.
FORGET_EVERY = 16


def keep_fingerprints(
    work: Work, subject: Subject, by_decision: Mapping[str, bytes], standing: Standing
) -> None:
    """The subject must be locked."""
    key, theirs = work.key(subject), {"subject": subject.id, "standing": standing}
    rows = [
        {**theirs, "decision_id": decision_id, "sealed_fingerprint": key.seal(fingerprint)}
        for decision_id, fingerprint in by_decision.items()
    ]
    work.connection.execute(_ADD, rows)
    _note_change(work, subject)


def known_fingerprints(work: Work, subject: Subject) -> list[bytes]:
    sealed = work.connection.scalars(_SEALED, {"subject": subject.id}).all()
    return list(map(work.key(subject).open, sealed))


def count_as_accepted(work: Work, subject: Subject, visit_id: str | None, last: str) -> None:
    """The look with the id `last`, and the earlier ones that were judged together with it."""
    earlier = select(Decision.id).filter_by(
        subject=subject.id, visit_id=visit_id, reason=Reason.SIGN_AGAIN
    )
    looks = or_(Fingerprint.decision_id == last, Fingerprint.decision_id.in_(earlier))
    theirs = update(Fingerprint).filter_by(subject=subject.id)
    work.connection.execute(theirs.where(looks).values(standing=Standing.ACCEPTED))


def _note_change(work: Work, subject: Subject) -> None:
    subject.fingerprint_changes += 1
    if subject.fingerprint_changes % FORGET_EVERY:
        return
    theirs = Fingerprint.subject == subject.id
    standings = select(Fingerprint.decision_id, Fingerprint.standing).where(theirs)
    rows = work.connection.execute(standings.order_by(Fingerprint.decision_id.desc()))
    if old := list(forgotten(rows.all())):
        work.connection.execute(delete(Fingerprint).where(theirs, Fingerprint.decision_id.in_(old)))
