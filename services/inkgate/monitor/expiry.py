"""Deletes what has outlived its purpose."""

from datetime import timedelta

from sqlalchemy import delete, select

from inkgate.store.subjects import abandon_enrolment
from inkgate.store.tables import Enrolment, KeptInk, Login, Tally
from inkgate.store.work import Store

# Small enough that a backlog never holds up a verdict.
_BATCH = 500
_TALLY_LIFE = timedelta(days=90)


def delete_expired(store: Store) -> None:
    while _delete_old_ink(store) == _BATCH:
        pass
    with store.write() as work:
        work.sql.execute(delete(Login).where(Login.expires_at < work.now))
        work.sql.execute(delete(Tally).where(Tally.hour < work.now - _TALLY_LIFE))
        expired = select(Enrolment.subject).where(Enrolment.expires_at < work.now)
        subject_ids = work.sql.scalars(expired).all()
    for subject_id in subject_ids:
        with store.write() as work:
            subject = work.lock_subject(subject_id)
            # It may have been opened again meanwhile.
            if subject and work.sql.scalar(expired.where(Enrolment.subject == subject_id)):
                abandon_enrolment(work, subject)
                work.audit("expiry", "closed an enrolment", subject_id)


def _delete_old_ink(store: Store) -> int:
    with store.write() as work:
        cutoff = work.now - timedelta(days=store.settings.retention_days)
        old = select(KeptInk.decision_id).where(KeptInk.at < cutoff).limit(_BATCH)
        return work.connection.execute(delete(KeptInk).where(KeptInk.decision_id.in_(old))).rowcount
