"""What a station is told."""

from inkgate.protocol.messages import Reply, Ticket
from inkgate.protocol.topology import Send, answer
from inkgate.rules.finding import Finding, invalid
from inkgate.rules.visits import final_outcome
from inkgate.runtime.wording import Wording
from inkgate.store.tables import Decision
from inkgate.vocabulary import Concern, Outcome, Reason, Review


def reply(
    wording: Wording, ticket: Ticket, found: Finding | Decision, review: Review | None = None
) -> Send:
    """Returns the reply to a capture. Only a lookup passes the `review`, and so learns of it."""
    outcome = final_outcome(found.outcome, review)
    is_over = review not in (None, Review.PENDING, Review.JOINED) or found.concern is Concern.SHADOW
    over = outcome is Outcome.REFERRED and is_over
    # A referral is not asked for again, whatever was wrong with it.
    asking = found.reason if found.outcome is not Outcome.REFERRED else None
    message = Reply(
        capture_id=ticket.capture_id,
        outcome=outcome,
        reason=found.reason,
        prompt=wording.prompts.get(asking or "")
        or wording.prompts["review_over" if over else outcome],
        detail=found.detail,
        have=found.have,
        need=found.need,
        transaction=found.transaction if isinstance(found, Decision) else ticket.transaction,
        review=review,
    )
    return answer(ticket.reply_to, message)


def refusal(wording: Wording, ticket: Ticket, reason: Reason, detail: str) -> Send:
    """Returns an `invalid` reply that is no capture's outcome, and so is not recorded."""
    return reply(wording, ticket, invalid(reason, detail))
