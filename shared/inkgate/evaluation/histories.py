"""Plays a customer's earlier visits through the production rules, to get their later template."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from inkgate.rules import learning, references
from inkgate.rules.looks import SIGN_AGAIN
from inkgate.rules.tries import Tries, verify
from inkgate.rules.visits import UNRECORDED, Visit
from inkgate.signature import Judge, PreparedScan, Profile, distances_to_nearest
from inkgate.vocabulary import MAX_REFERENCES, Origin, Review


def after_visits(
    judge: Judge, signatures: Sequence[PreparedScan], profile: Profile, additions: bool
) -> Judge:
    """Returns the template after undisputed visits, a month apart, that use up the signatures.

    With `additions`, an operator confirms each referred visit and adds its last signature.
    """
    waiting = deque(enumerate(signatures))
    while waiting:
        if visit := _next_visit(judge, waiting, profile):
            if additions and visit.review:
                visit = replace(visit, review=Review.CONFIRMED, added=visit.decision_id)
            for number, origin in learning.references_from(visit).items():
                judge = with_reference(judge, signatures[int(number)], origin)
    return judge


def with_reference(judge: Judge, signed: PreparedScan, origin: Origin) -> Judge:
    if not references.has_room(judge.origins):
        return judge
    known, origins = [*judge.known, judge.as_reference(signed)], [*judge.origins, origin]
    if len(known) > MAX_REFERENCES:
        distances = distances_to_nearest([ink for each in known if (ink := each.inspection.ink)])
        index = references.displaced(judge.origins, distances)
        del known[index], origins[index]
    return Judge(known, judge.slant_limit, origins)


def _next_visit(
    judge: Judge, waiting: deque[tuple[int, PreparedScan]], profile: Profile
) -> Visit | None:
    """Takes as many signatures as the rules ask for. Returns None if no score ended the visit."""
    tier, tries, current = judge.tier(profile), Tries(), list[Visit]()
    while waiting:
        number, signed = waiting.popleft()
        probe = judge.examine(signed)
        if probe.look and not probe.refusal:
            arrival = replace(UNRECORDED, decision_id=str(number), references=judge.weight)
            done = verify(
                tries, current, arrival, probe.look, tier.policies, learn_from=tier.learn_from
            )
            if done.visit is None or done.finding != SIGN_AGAIN:
                return done.visit
            tries, current = done.tries, [done.visit]
    return None
