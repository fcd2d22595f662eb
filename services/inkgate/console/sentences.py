"""Audit entries as sentences with links."""

import re

from markupsafe import Markup

from inkgate.console.links import link
from inkgate.operations.audit import AuditView

# By action. One that is not here is told in its own words, with its subject and detail.
PHRASES = {
    "acknowledged an alert": "acknowledged the alert {alert}",
    "resolved an alert": "resolved the alert {alert}",
    "reopened an alert": "reopened the alert {alert}",
    "confirmed a signature": "confirmed {signature} as {subject}'s",
    "refused a signature": "refused {signature} as not {subject}'s",
    "proposed a confirmation": "proposed to confirm {signature} as {subject}'s",
    "checked identity another way": "ended {review} by checking {subject}'s identity another way",
    "closed a review": "closed {review} of {subject}",
    "corrected a review": "corrected {review} of {subject}",
    "overturned a rejection": "overturned the rejection of {signature} for {subject}",
    "viewed signatures": "viewed {signatures} of {subject}",
    "added a reference": "added {signature} to the references of {subject}",
    "learned a vouched signature": "learned {signature} of {subject} that was vouched for",
    "learned an undisputed signature": "learned {signature} of {subject} that nobody disputed",
    "signed on": "signed on through the provider ({detail})",
    "removed a reference": "removed a reference of {subject}",
    "displaced a reference": "made room among the references of {subject}",
    "opened an enrolment": "opened an enrolment of {subject}, for {samples}",
    "opened a re-enrolment": "opened a re-enrolment of {subject}, for {samples}",
    "cancelled an enrolment": "cancelled the enrolment of {subject}",
    "closed an enrolment": "closed the unfinished enrolment of {subject}",
    "enrolled": "enrolled {subject}, with {detail}",
    "imported": "imported {subject}, with {detail}",
    "added specimens": "added {detail} to those of {subject}",
    "asked to replace a signature": "asked to replace the signature of {subject}",
    "approved a replacement": "approved replacing the signature of {subject}",
    "declined a replacement": "declined to replace the signature of {subject}",
    "sent a capture": "sent a capture for {subject} from Try it",
    "unlocked": "unlocked {subject}",
    "erased": "erased the subject who is now called {subject}",
    "added a station": "added the station {detail}",
    "changed a station": "changed a station's {detail}",
    "revoked a station": "revoked the station {detail}",
    "added an operator": "added the operator {detail}",
    "added an administrator": "added the administrator {detail}",
    "removed an operator": "removed the operator {detail}",
    "reset a password": "reset the password of {detail}",
    "added a token": "added the token {detail}",
    "revoked a token": "revoked the token {detail}",
    "disputed a visit": "disputed the visit at which {signature} was given for {subject}",
    "vouched for a visit": "vouched for the visit at which {subject} gave {signature}",
    "exported evidence": "exported the evidence of the transaction {detail}",
    "logged in": "logged in",
    "gave a wrong password": "gave a wrong password",
}
_DECISION_ID = re.compile("[0-9a-f]{32}")


def sentence(entry: AuditView) -> Markup:
    detail = entry.detail or ""
    capture = f"/captures/{detail}" if entry.station and _DECISION_ID.fullmatch(detail) else None
    number, _, reason = detail.partition(": ")
    parts = {
        "action": entry.action,
        "detail": _named(detail),
        "samples": detail.partition(" at ")[0],
        "subject": _named(entry.subject, link("/subject", id=entry.subject))
        if entry.subject
        else "an erased subject",
        "alert": _named(reason.replace("_", " ").capitalize(), f"/alerts/{number}"),
        "signature": _named("a signature", capture),
        "signatures": _named("the signatures", capture),
        "review": _named("a review", capture),
    }
    rest = " ({signature})" if capture else " ({detail})" if detail else ""
    plain = "{action}" + (" for {subject}" if entry.subject else "") + rest
    return Markup(f"<b>{{who}}</b> {PHRASES.get(entry.action, plain)}.").format(
        who=_named(entry.actor), **parts
    )


def _named(text: str, href: str | None = None) -> Markup:
    name = Markup("<bdi>{}</bdi>").format(text)
    return Markup('<a href="{}">{}</a>').format(href, name) if href else name
