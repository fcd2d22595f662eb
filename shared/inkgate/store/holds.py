"""Which captures a hold keeps."""

from sqlalchemy import exists, or_
from sqlalchemy.orm import aliased

from inkgate.store.tables import Decision, Hold

_SAME_VISIT = aliased(Decision)

# A transaction's evidence takes in the whole visit, though not every look need carry its id.
HELD = or_(
    exists().where(Hold.subject == Decision.subject),
    exists().where(Hold.transaction == Decision.transaction),
    exists().where(
        Hold.transaction == _SAME_VISIT.transaction,
        _SAME_VISIT.subject == Decision.subject,
        _SAME_VISIT.visit_id == Decision.visit_id,
    ),
)
