"""Audit entries as sentences with links."""

import re

from markupsafe import Markup

from inkgate.console.links import link
from inkgate.operations.records.audit import AuditView
from inkgate.operations.records.audit_actions import ACTIONS

_DECISION_ID = re.compile("[0-9a-f]{32}")


def sentence(entry: AuditView) -> Markup:
    detail = entry.detail or ""
    capture = f"/captures/{detail}" if entry.station and _DECISION_ID.fullmatch(detail) else None
    number, _, reason = detail.partition(": ")
    subject = entry.subject and _named(entry.subject, link("/subject", id=entry.subject))
    transaction = Markup("the transaction {}").format(_named(detail))
    parts = {
        "action": entry.action,
        "detail": _named(detail),
        "samples": detail.partition(" at ")[0],
        "subject": subject or "an erased subject",
        "held": transaction if detail else subject or "an erased subject",
        "alert": _named(reason.replace("_", " ").capitalize(), f"/alerts/{number}"),
        "signature": _named("a signature", capture),
        "signatures": _named("the signatures", capture),
        "review": _named("a review", capture),
    }
    # For an action that only another version of inkgate knows.
    rest = " ({signature})" if capture else " ({detail})" if detail else ""
    plain = "{action}" + (" for {subject}" if entry.subject else "") + rest
    return Markup(f"<b>{{who}}</b> {ACTIONS.get(entry.action, plain)}.").format(
        who=_named(entry.actor), **parts
    )


def _named(text: str, href: str | None = None) -> Markup:
    name = Markup("<bdi>{}</bdi>").format(text)
    return Markup('<a href="{}">{}</a>').format(href, name) if href else name
