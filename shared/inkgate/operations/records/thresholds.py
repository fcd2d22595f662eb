"""Auditing a start with other thresholds."""

import json

from sqlalchemy import select

from inkgate.signature import Profile, default_profile
from inkgate.store.tables import AuditEntry
from inkgate.store.work import Store
from inkgate.vocabulary import MatcherName, Service

CHANGED = "started with other thresholds"


def audit_thresholds(store: Store, service: Service, profile: Profile) -> None:
    """Audits thresholds that differ from this service's last, or at first from the shipped."""
    latest = select(AuditEntry.detail).filter_by(subject=None, actor=service.value, action=CHANGED)
    with store.write() as work:
        work.advisory_lock("thresholds")
        before = work.sql.scalar(latest.order_by(AuditEntry.id.desc()).limit(1))
        now = _in_words(profile)
        if now != (before or _in_words(default_profile(MatcherName.STROKES))):
            work.audit(service.value, CHANGED, detail=now)


def _in_words(profile: Profile) -> str:
    """Returns a profile as text, without the calibration's scores, which its name covers."""
    chief = json.loads(
        profile.model_dump_json(),
        object_hook=lambda part: {key: part[key] for key in part if not key.endswith("_scores")},
    )
    return f"profile {profile.name}: {json.dumps(chief)}"
