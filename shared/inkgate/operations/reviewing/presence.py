"""Who has which review open. It is a courtesy, kept in Redis, and no lock."""

from collections import defaultdict

from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import OutcomeView, view_of, visible_decision
from inkgate.operations.reviewing.reviews import pending_reviews
from inkgate.store.work import Store


def attend(store: Store, actor: Actor, decision_id: str) -> OutcomeView:
    """Says that the actor has it open, and returns it as it stands now."""
    with store.read() as work:
        capture = view_of(visible_decision(work, actor, decision_id))
    store.cache.note_open_review(decision_id, actor.name)
    return capture


def colleagues(store: Store, actor: Actor) -> defaultdict[str, list[str]]:
    """By the id of the decision that they have open."""
    found = defaultdict(list)
    for decision_id, name in sorted(store.cache.open_reviews() or []):
        if name != actor.name:
            found[decision_id].append(name)
    return found


def next_review(store: Store, actor: Actor, after: str) -> str | None:
    """The next down the list, and then round from the top, that no colleague has open.

    A customer who has come to a counter meanwhile goes before the next unattended capture.
    """
    taken = {after, *colleagues(store, actor)}
    listed = [each for start in (after, "") for each in pending_reviews(store, actor, start)]
    listed.sort(key=lambda each: each.unattended)
    return next((each.id for each in listed if each.id not in taken), None)
