"""A finding becomes a decision, with all that is needed to explain it later."""

from inkgate.protocol.messages import Measures, Ticket
from inkgate.rules.finding import Finding
from inkgate.rules.tries import visit_under_way
from inkgate.signature import ENGINE_VERSION
from inkgate.store.decisions import add_decision
from inkgate.store.reviews import join_review
from inkgate.store.tables import Subject
from inkgate.store.tries import load_tries
from inkgate.store.work import Work
from inkgate.vocabulary import Outcome, Purpose, Review

_FOUND = ("outcome", "reason", "concern", "detail", "have", "need")


def record(
    work: Work, ticket: Ticket, subject: Subject | None, finding: Finding, measures: Measures | None
) -> None:
    columns = {
        "id": ticket.decision_id,
        "transaction_id": ticket.transaction,
        "engine_version": ENGINE_VERSION,
        **ticket.model_dump(exclude={"decision_id", "transaction", "reply_to"}),
        **{name: getattr(finding, name) for name in _FOUND},
        **(vars(finding.evidence) if finding.evidence else {}),
        **(vars(measures) if measures else {}),
    }
    if ticket.purpose is Purpose.VERIFY:
        if subject and subject.template_id:
            columns["template_id"], columns["edition"] = subject.template_id, subject.edition
            columns["tries_total"] = subject.tries_total
        if finding.outcome is Outcome.REFERRED:
            columns["visit_id"] = _visit_in_review(work, ticket, subject, finding)
            columns["review"] = Review.PENDING
    add_decision(work, **columns)


def _visit_in_review(work: Work, ticket: Ticket, subject: Subject | None, finding: Finding) -> str:
    if joined := join_review(work, ticket.subject, ticket.station, finding.concern):
        return joined
    if finding.evidence:
        return finding.evidence.visit_id
    visit = (
        visit_under_way(load_tries(work, subject), ticket.station, work.now) if subject else None
    )
    return visit.id if visit else ticket.decision_id
