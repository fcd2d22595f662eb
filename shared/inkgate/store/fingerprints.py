"""A subject's earlier signatures, as far as they are needed to know a copy."""

from sqlalchemy import bindparam, delete, insert, or_, select, update

from inkgate.rules.replays import Standing, forgotten
from inkgate.store.tables import Decision, Fingerprint, Subject
from inkgate.store.work import Work
from inkgate.vocabulary import Reason

_ALL = (
    select(Fingerprint.decision_id, Fingerprint.standing, Fingerprint.sealed_fingerprint)
    .where(Fingerprint.subject == bindparam("subject"))
    .order_by(Fingerprint.decision_id.desc())
)
_ADD = insert(Fingerprint)


def keep_fingerprint(
    work: Work, subject: Subject, decision_id: str, fingerprint: bytes, standing: Standing
) -> None:
    row = {"subject": subject.id, "decision_id": decision_id, "standing": standing}
    work.connection.execute(
        _ADD, {**row, "sealed_fingerprint": work.key(subject).seal(fingerprint)}
    )


def known_fingerprints(work: Work, subject: Subject) -> list[bytes]:
    """Those past their allowance are deleted on the way."""
    rows = work.connection.execute(_ALL, {"subject": subject.id}).all()
    if old := set(forgotten((row.decision_id, row.standing) for row in rows)):
        theirs = delete(Fingerprint).filter_by(subject=subject.id)
        work.connection.execute(theirs.where(Fingerprint.decision_id.in_(old)))
    key = work.key(subject)
    return [key.open(row.sealed_fingerprint) for row in rows if row.decision_id not in old]


def count_as_accepted(work: Work, subject: Subject, visit_id: str | None, last: str) -> None:
    """The look with the id `last`, and the earlier ones that were judged together with it."""
    earlier = select(Decision.id).filter_by(
        subject=subject.id, visit_id=visit_id, reason=Reason.SIGN_AGAIN
    )
    looks = or_(Fingerprint.decision_id == last, Fingerprint.decision_id.in_(earlier))
    theirs = update(Fingerprint).filter_by(subject=subject.id)
    work.connection.execute(theirs.where(looks).values(standing=Standing.ACCEPTED))
