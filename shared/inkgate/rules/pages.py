"""A page or field with more handwriting than one signature, where nothing says which is meant."""

from typing import Protocol

from inkgate.rules.looks import Look
from inkgate.vocabulary import InvalidCapture, Reason, Risk

NAME_THE_FIELD = "The page has several pieces of handwriting. Name the signature's field."
_NARROW_THE_FIELD = "The field holds more handwriting than one signature. Name a smaller field."


class Compared(Protocol):
    """What the engine found when it compared a probe with a template."""

    @property
    def score(self) -> float: ...

    @property
    def replay(self) -> bool: ...

    @property
    def is_part(self) -> bool: ...


def several_signatures(in_field: bool) -> InvalidCapture:
    detail = _NARROW_THE_FIELD if in_field else NAME_THE_FIELD
    return InvalidCapture(Reason.SEVERAL_SIGNATURES, detail)


def fault_of_sample(rivals: int) -> InvalidCapture | None:
    """A sample has no references to choose among the pieces in its field, so must be alone."""
    return several_signatures(in_field=True) if rivals else None


def look_of(
    found: Compared,
    references: int,
    in_field: bool,
    doubtful: bool,
    risk: Risk = Risk.LOW,
    unfit: bool = False,
) -> Look:
    """Only in a named field may the references pick a signature out of other writing."""
    crowded = found.is_part and not in_field
    return Look(found.score, risk, references, found.replay, doubtful, unfit, crowded)
