"""Ends what has outlived its purpose."""

from sqlalchemy import delete, select

from inkgate.rules.retention import TALLY_LIFE, ink_cutoff
from inkgate.store.lapses import end_overdue_visits, review_life
from inkgate.store.retention import HELD, STILL_NEEDED
from inkgate.store.subjects import abandon_enrolment, drop_unneeded_references
from inkgate.store.tables import (
    Decision,
    KeptInk,
    Login,
    Replacement,
    SiteTally,
    StoredEnrolment,
    Tally,
)
from inkgate.store.work import Store

# Small enough that a backlog never holds up a verdict.
_BATCH = 500


def delete_expired(store: Store) -> None:
    while _delete_old_ink(store) == _BATCH:
        pass
    with store.write() as work:
        end_overdue_visits(work)
        work.sql.execute(delete(Login).where(Login.expires_at < work.now))
        work.sql.execute(delete(Replacement).where(Replacement.at < work.now - review_life(work)))
        for table in (Tally, SiteTally):
            work.sql.execute(delete(table).where(table.hour < work.now - TALLY_LIFE))
        expired = select(StoredEnrolment.subject).where(StoredEnrolment.expires_at < work.now)
        subject_ids = work.sql.scalars(expired).all()
    for subject_id in subject_ids:
        with store.write() as work:
            subject = work.lock_subject(subject_id)
            # It may have been opened again meanwhile.
            if subject and work.sql.scalar(expired.where(StoredEnrolment.subject == subject_id)):
                abandon_enrolment(work, subject)
                work.audit("expiry", "closed an enrolment", subject_id)


def _delete_old_ink(store: Store) -> int:
    """Deletes a batch of ink, with the retired references that judged it. Returns how many."""
    with store.write() as work:
        cutoff = ink_cutoff(work.now, store.settings.retention_days)
        old = work.connection.execute(
            select(Decision.id, Decision.subject)
            .join(KeptInk, KeptInk.decision_id == Decision.id)
            .where(KeptInk.at < cutoff, ~STILL_NEEDED, ~HELD)
            .limit(_BATCH)
        ).all()
        if old:
            decisions, subjects = zip(*old, strict=True)
            work.connection.execute(delete(KeptInk).where(KeptInk.decision_id.in_(decisions)))
            drop_unneeded_references(work, *subjects)
        return len(old)
