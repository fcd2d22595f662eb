"""Which of a visit's signatures are references. `references_from` alone decides that."""

from dataclasses import replace
from datetime import datetime, timedelta

from inkgate.errors import Refusal
from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look
from inkgate.rules.visits import Scored, Visit
from inkgate.vocabulary import (
    DEFAULT_REFERENCES,
    MAX_REFERENCES,
    Origin,
    Outcome,
    Review,
    Risk,
    VisitResult,
)

# A full template gains only by keeping up with a changing hand, and each change costs a build.
REFRESH_AFTER = timedelta(days=30)


def references_from(visit: Visit, four_eyes: bool = False) -> dict[str, Origin]:
    """Returns the signatures that should be references, by id, and on whose word.

    It reads only the visit's present state, so the order of events cannot matter.
    """
    if not may_teach(visit) or visit.final_result is VisitResult.REJECTED:
        return {}
    origins = {each.id: Origin.LEARNED for each in visit.signatures if each.qualifies}
    # Where it takes two people to accept a signature, one host's word cannot make it a reference.
    if visit.final_result is VisitResult.ACCEPTED or not (four_eyes and visit.risk is Risk.HIGH):
        origins |= {each.id: Origin.VOUCHED for each in vouched_for(visit)}
    confirmed = visit.added if visit.review is Review.CONFIRMED else None
    if confirmed:
        origins |= {each.id: Origin.CONFIRMED for each in visit.judged_with(confirmed)}

    fit = [each for each in visit.signatures if each.id in origins and is_fit(each)]
    fit.sort(key=lambda each: (each.id != confirmed, not each.qualifies))
    # One sitting's signatures are alike, so a visit gives one, unless the template is thin.
    chosen = fit[: max(1, DEFAULT_REFERENCES - visit.references)]
    return {each.id: origins[each.id] for each in chosen if each.id not in visit.removed}


def may_teach(visit: Visit) -> bool:
    return not (visit.disputed or visit.shadow) and visit.risk is not Risk.MINIMAL


def is_fit(signature: Scored) -> bool:
    """Whether it could be a reference. A copy adds nothing, and the others would do harm."""
    look = signature.look
    return not (signature.unlike or look.replay or look.doubtful or look.unfit)


def qualifies(look: Look, finding: Finding, learn_from: float) -> bool:
    """Whether it may be learned automatically. That goes by its own score, not the mean."""
    return finding.outcome is Outcome.ACCEPTED and look.score >= learn_from and not look.doubtful


def wants_refreshing(references: int, last_added_at: datetime, now: datetime) -> bool:
    """Whether a template takes a signature that nobody vouched for or confirmed."""
    return references < MAX_REFERENCES or now - last_added_at >= REFRESH_AFTER


def vouch(visit: Visit, signature_id: str) -> Visit:
    """Records that the customer gave this signature, and so any that are judged with it."""
    check_may_teach(visit)
    if visit.final_result is VisitResult.REJECTED:
        raise Refusal("This visit's signature was rejected or refused.", "nothing_to_learn")
    together = visit.judged_with(signature_id)
    if not any(map(is_fit, together)):
        raise Refusal(
            "This visit has no clear, fresh signature that resembles the references.",
            "nothing_to_learn",
        )
    # The first look stands for them all, including those that have yet to come.
    return replace(visit, vouched=visit.vouched | {together[0].id})


def vouched_for(visit: Visit) -> list[Scored]:
    return [each for named in sorted(visit.vouched) for each in visit.judged_with(named)]


def check_may_teach(visit: Visit) -> None:
    if visit.disputed:
        raise Refusal("This visit is disputed, so nothing can be learned from it.", "disputed")
    if not may_teach(visit):
        raise Refusal(
            "Nothing is learned from a visit in shadow, or at minimal risk.", "nothing_to_learn"
        )
