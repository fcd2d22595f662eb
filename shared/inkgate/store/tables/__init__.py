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
from inkgate.store.tables.decisions import Decision, Event, Hold, KeptInk, ReviewStep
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

__all__ = [
    "FLEET",
    "Alert",
    "AlertCause",
    "AlertState",
    "AuditEntry",
    "Decision",
    "Event",
    "Fingerprint",
    "Hold",
    "KeptInk",
    "KeyCheck",
    "Login",
    "Operator",
    "RegisteredStation",
    "Replacement",
    "ReviewStep",
    "Revocation",
    "Role",
    "Signature",
    "SiteTally",
    "StoredEnrolment",
    "Subject",
    "Tally",
    "TemplateModel",
    "Token",
]
