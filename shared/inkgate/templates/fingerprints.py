"""A subject's earlier signatures, as far as they are needed to know a copy."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Select, bindparam, delete, insert, select, update

from inkgate.rules.replays import FingerprintKind, forgotten
from inkgate.store.tables import Fingerprint, Subject
from inkgate.store.work import Work

_SEALED = select(Fingerprint.sealed_fingerprint).where(Fingerprint.subject == bindparam("subject"))
_SEALED_IN_EARNEST = _SEALED.where(Fingerprint.kind != FingerprintKind.SHADOW)
_ADD = insert(Fingerprint)
# Looking for those past their allowance costs as much as reading them all.
FORGET_EVERY = 16


def keep_fingerprints(
    work: Work, subject: Subject, by_decision: Mapping[str, bytes], kind: FingerprintKind
) -> None:
    """Stores fingerprints, by decision id. The subject must be locked."""
    key, theirs = work.key(subject), {"subject": subject.id, "standing": kind}
    rows = [
        {**theirs, "decision_id": decision_id, "sealed_fingerprint": key.seal(fingerprint)}
        for decision_id, fingerprint in by_decision.items()
    ]
    work.connection.execute(_ADD, rows)
    _note_change(work, subject)


def known_fingerprints(work: Work, subject: Subject, in_shadow: bool = False) -> list[bytes]:
    """Returns the fingerprints that a probe could be a copy of."""
    return _opened(work, subject, _SEALED if in_shadow else _SEALED_IN_EARNEST)


def fingerprints_where(work: Work, subject: Subject, which: ColumnElement[bool]) -> list[bytes]:
    return _opened(work, subject, _SEALED.where(which))


def keep_longer(work: Work, subject: Subject, ids: Collection[str], to: FingerprintKind) -> None:
    """Gives those captures' fingerprints another kind, unless they are kept for good already."""
    theirs = update(Fingerprint).filter_by(subject=subject.id)
    named = Fingerprint.decision_id.in_(ids), Fingerprint.kind != FingerprintKind.REFERENCE
    work.connection.execute(theirs.where(*named).values(kind=to))
    subject.changes += 1


def _opened(work: Work, subject: Subject, query: Select[bytes]) -> list[bytes]:
    sealed = work.connection.scalars(query, {"subject": subject.id}).all()
    return list(map(work.key(subject).open, sealed))


def _note_change(work: Work, subject: Subject) -> None:
    subject.changes += 1
    if subject.changes % FORGET_EVERY:
        return
    theirs = Fingerprint.subject == subject.id
    kinds = select(Fingerprint.decision_id, Fingerprint.kind).where(theirs)
    rows = work.connection.execute(kinds.order_by(Fingerprint.decision_id.desc()))
    if old := list(forgotten(rows.all())):
        work.connection.execute(delete(Fingerprint).where(theirs, Fingerprint.decision_id.in_(old)))
