"""Who has which review open. It is a courtesy, kept in Redis, and no lock."""

from collections import defaultdict

from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import OutcomeView, view_of, visible_decision
from inkgate.operations.reviewing.reviews import pending_reviews
from inkgate.store.work import Store


def attend(store: Store, actor: Actor, decision_id: str) -> OutcomeView:
    """Notes that the actor has a review open, and returns its capture as it stands now."""
    with store.read() as work:
        capture = view_of(visible_decision(work, actor, decision_id))
    store.cache.note_open_review(decision_id, actor.name)
    return capture


def colleagues(store: Store, actor: Actor) -> defaultdict[str, list[str]]:
    """Returns the other operators who have each review open, by the decision's id."""
    found = defaultdict(list)
    for decision_id, name in sorted(store.cache.open_reviews() or []):
        if name != actor.name:
            found[decision_id].append(name)
    return found


def next_review(store: Store, actor: Actor, after: str) -> str | None:
    """Returns the next review that no colleague has open, going round from the top.

    A customer who has come to a counter meanwhile goes before the next unattended capture.
    """
    taken = {after, *colleagues(store, actor)}
    listed = [each for start in (after, "") for each in pending_reviews(store, actor, start)]
    listed.sort(key=lambda each: each.unattended)
    return next((each.id for each in listed if each.id not in taken), None)
