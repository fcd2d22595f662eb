"""The fingerprints of a subject's latest probes, against which replays are found."""

from sqlalchemy import bindparam, delete, select

from inkgate.store.tables import Fingerprint
from inkgate.store.work import Work

# Years of visits for most customers, yet a bound on the time that one verification takes.
KEPT_FINGERPRINTS = 200

_NEWEST_FIRST = (
    select(Fingerprint.decision_id, Fingerprint.sealed_fingerprint)
    .where(Fingerprint.subject == bindparam("subject"))
    .order_by(Fingerprint.decision_id.desc())
)


def recent_fingerprints(work: Work, subject_id: str) -> list[bytes]:
    """Sealed. Older ones are deleted on the way."""
    rows = work.sql.connection().execute(_NEWEST_FIRST, {"subject": subject_id}).all()
    if len(rows) > KEPT_FINGERPRINTS:
        older = Fingerprint.decision_id <= rows[KEPT_FINGERPRINTS].decision_id
        work.sql.execute(delete(Fingerprint).where(Fingerprint.subject == subject_id, older))
    return [row.sealed_fingerprint for row in rows[:KEPT_FINGERPRINTS]]
