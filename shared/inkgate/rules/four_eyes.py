"""What one person may not do alone."""

import unicodedata

from inkgate.errors import Refusal
from inkgate.vocabulary import Review, Risk


def same_person(one: str, other: str) -> bool:
    """Hosts type their reviewers' names, and another case or a space makes nobody new."""
    return _plain(one) == _plain(other)


def confirmation_waits(answer: Review, risk: Risk, person: str, proposed_by: str | None) -> bool:
    if answer is not Review.CONFIRMED or risk is not Risk.HIGH:
        return False
    if proposed_by:
        check_second(person, proposed_by)
    return proposed_by is None


def check_second(person: str, first: str) -> None:
    if same_person(person, first):
        raise Refusal(f"This waits for someone other than {first} to approve it.", "same_person")


def _plain(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).casefold().split()
