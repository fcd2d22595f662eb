"""The statements that every capture runs.

They are built once and bypass the ORM's unit of work, which would cost as much as the matcher.
"""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, delete, insert, select

from inkgate.store.tables import Decision, Fingerprint, KeptInk, Subject
from inkgate.store.work import Work
from inkgate.vocabulary import MatcherName

# Years of visits for most customers, yet a bound on the time that one verification takes.
KEPT_FINGERPRINTS = 200

_DECISION_ID = select(Decision.id).where(
    Decision.station == bindparam("station"), Decision.capture_id == bindparam("capture_id")
)
_FINGERPRINTS = (
    select(Fingerprint.decision_id, Fingerprint.sealed_fingerprint)
    .where(Fingerprint.subject == bindparam("subject"))
    .order_by(Fingerprint.decision_id.desc())
)
_ADD_DECISION, _ADD_INK, _ADD_FINGERPRINT = insert(Decision), insert(KeptInk), insert(Fingerprint)


@dataclass(frozen=True)
class Evidence:
    matcher: MatcherName
    score: float


def find_decision(work: Work, station: str, capture_id: str) -> Decision | None:
    found = work.connection.scalar(_DECISION_ID, {"station": station, "capture_id": capture_id})
    return work.sql.get(Decision, found) if found else None


def add_decision(work: Work, **columns: Any) -> None:
    work.connection.execute(_ADD_DECISION, {"at": work.now, **columns})


def keep_ink(work: Work, subject: Subject, decision_id: str, ink: bytes) -> None:
    sealed = work.key(subject).seal(ink)
    work.connection.execute(
        _ADD_INK, {"decision_id": decision_id, "at": work.now, "sealed_ink": sealed}
    )


def keep_fingerprint(work: Work, subject: Subject, decision_id: str, fingerprint: bytes) -> None:
    sealed = work.key(subject).seal(fingerprint)
    row = {"subject": subject.id, "decision_id": decision_id, "sealed_fingerprint": sealed}
    work.connection.execute(_ADD_FINGERPRINT, row)


def recent_fingerprints(work: Work, subject: Subject) -> list[bytes]:
    """Older ones are deleted on the way."""
    rows = work.connection.execute(_FINGERPRINTS, {"subject": subject.id}).all()
    if len(rows) > KEPT_FINGERPRINTS:
        older = Fingerprint.decision_id <= rows[KEPT_FINGERPRINTS].decision_id
        work.connection.execute(delete(Fingerprint).where(Fingerprint.subject == subject.id, older))
    key = work.key(subject)
    return [key.open(sealed) for _, sealed in rows[:KEPT_FINGERPRINTS]]
