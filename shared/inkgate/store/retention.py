"""Conditions for the captures whose ink is kept past the retention time."""

from sqlalchemy import exists, or_
from sqlalchemy.orm import aliased

from inkgate.store.tables import Decision, Hold, StoredVisit
from inkgate.store.tables.visits import PENDING, PROPOSED

_ITS_VISIT = aliased(StoredVisit)

HELD = or_(
    exists().where(Hold.subject == Decision.subject),
    exists().where(Hold.transaction == Decision.transaction),
    # In a visit from version 0.2.0, a look may lack its visit's transaction id.
    exists().where(_ITS_VISIT.id == Decision.visit_id, Hold.transaction == _ITS_VISIT.transaction),
)
# A visit keeps its ink while it waits for a person or to be learned, and for good if disputed.
STILL_NEEDED = exists().where(
    StoredVisit.id == Decision.visit_id,
    PENDING | PROPOSED | StoredVisit.to_learn.is_not(None) | StoredVisit.disputed,
)
