"""A finding becomes a decision in its visit, with all that is needed to explain it later."""

from dataclasses import replace
from typing import Any

from sqlalchemy import update

from inkgate.protocol.messages import Ticket
from inkgate.rules import visits
from inkgate.rules.finding import Evidence, Finding
from inkgate.rules.visits import Visit
from inkgate.signature import ENGINE_VERSION
from inkgate.store.decisions import add_decision
from inkgate.store.events import tell_of_review
from inkgate.store.tables import Decision, Subject
from inkgate.store.visits import arrival_of, load_visit, open_visits, waiting_reviews
from inkgate.store.work import Work
from inkgate.templates.learning import add_visit, save_visit
from inkgate.vocabulary import Purpose, Review, Service

_FOUND = ("outcome", "reason", "concern", "detail", "have", "need")
_JUDGED_BY = ("matcher", "accept_from", "reject_below", "forged_share", "genuine_share")


def record(
    work: Work,
    ticket: Ticket,
    subject: Subject | None,
    finding: Finding,
    visit: Visit | None,
    facts: dict[str, object],
) -> None:
    columns = {
        "id": ticket.decision_id,
        "transaction_id": ticket.transaction,
        "engine_version": ENGINE_VERSION,
        **ticket.model_dump(
            exclude={"decision_id", "transaction", "reply_to", "unattended", "shadow"}
        ),
        **{name: getattr(finding, name) for name in _FOUND},
        **(_columns_of(finding.evidence) if finding.evidence else {}),
        **facts,
        **(finding.measures or {}),
    }
    if ticket.purpose is Purpose.VERIFY and subject and subject.template_id:
        columns["template_id"], columns["edition"] = subject.template_id, subject.reference_version
    if visit is None:
        add_decision(work, **columns)
    elif visit.id == ticket.decision_id:
        add_decision(work, **columns, visit_id=visit.id)
        add_visit(work, subject, visit, ticket.site)
    else:
        before = load_visit(work, visit.id)
        add_decision(work, **columns, visit_id=visit.id)
        if before.review is Review.PENDING:
            _mark_as_joined(work, before.decision_id)
        save_visit(work, subject, before, visit, Service.VERIFIER)


def visit_with(
    work: Work, ticket: Ticket, subject: Subject | None, finding: Finding
) -> Visit | None:
    """Returns the visit with this capture in it, or None if it was neither judged nor referred."""
    evidence = finding.evidence
    if evidence and evidence.visit:
        return evidence.visit
    if finding.concern is None or ticket.purpose is not Purpose.VERIFY:
        return None
    arrival = arrival_of(work, ticket, subject)
    arrival = replace(arrival, signatures=(evidence.signature,) if evidence else ())
    current = [*open_visits(work, arrival), *waiting_reviews(work, arrival)]
    tries = subject.tries_total if subject and subject.template_id else None
    return visits.refer(current, arrival, finding.concern, tries)


def _columns_of(evidence: Evidence) -> dict[str, Any]:
    signature, visit = evidence.signature, evidence.visit
    return {name: getattr(evidence, name) for name in _JUDGED_BY} | {
        "place": evidence.place,
        "score": signature.look.score,
        "allowance": evidence.allowance,
        "doubtful": signature.look.doubtful,
        "qualifies": signature.qualifies,
        "look": visit and len(visit.looks),
        "mean_score": visit and visit.mean,
    }


def _mark_as_joined(work: Work, decision_id: str) -> None:
    work.connection.execute(update(Decision).filter_by(id=decision_id).values(joined_at=work.now))
    tell_of_review(work, decision_id, Review.JOINED)
