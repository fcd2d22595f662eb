"""The record. Columns named `sealed_*` are encrypted with their subject's key."""

from inkgate.store.tables.access import (
    AuditEntry,
    Login,
    Operator,
    RegisteredStation,
    Revocation,
    Role,
    Token,
)
from inkgate.store.tables.decisions import Decision, Event, Hold, KeptInk
from inkgate.store.tables.monitoring import FLEET, Alert, AlertCause, AlertState, SiteTally, Tally
from inkgate.store.tables.subjects import (
    Fingerprint,
    KeyCheck,
    Replacement,
    Signature,
    StoredEnrolment,
    Subject,
    TemplateModel,
)
from inkgate.store.tables.visits import ReviewStep, StoredVisit
