"""What a station is told."""

from inkgate.protocol.messages import Reply, Ticket
from inkgate.protocol.topology import Send, answer
from inkgate.rules.finding import Finding, invalid
from inkgate.runtime.wording import Wording
from inkgate.store.tables import Decision
from inkgate.vocabulary import Outcome, Reason


def reply(
    wording: Wording, ticket: Ticket, found: Finding | Decision, outcome: Outcome | None = None
) -> Send:
    """`outcome` is a later one, which an operator's review put in place of what was found."""
    outcome = outcome or found.outcome
    message = Reply(
        capture_id=ticket.capture_id,
        outcome=outcome,
        reason=found.reason,
        prompt=wording.prompts.get(found.reason or "") or wording.prompts[outcome],
        detail=found.detail,
        have=found.have,
        need=found.need,
        transaction=found.transaction if isinstance(found, Decision) else ticket.transaction,
    )
    return answer(ticket.reply_to, message)


def refusal(wording: Wording, ticket: Ticket, reason: Reason, detail: str) -> Send:
    """An `invalid` reply that is no capture's outcome, and so is not recorded."""
    return reply(wording, ticket, invalid(reason, detail))
