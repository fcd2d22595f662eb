"""A page or field with more handwriting than one signature, where nothing says which is meant."""

from inkgate.vocabulary import InvalidCapture, Reason

NAME_THE_FIELD = "The page has several pieces of handwriting. Name the signature's field."
NOT_FOUND = "The signature was not found among the other handwriting. Name a smaller field."
_NARROW_THE_FIELD = "The field holds more handwriting than one signature. Name a smaller field."


def several_signatures(in_field: bool) -> InvalidCapture:
    detail = _NARROW_THE_FIELD if in_field else NAME_THE_FIELD
    return InvalidCapture(Reason.SEVERAL_SIGNATURES, detail)


def fault_of_sample(crowded: bool) -> InvalidCapture | None:
    """A sample has no references to find it among a form's entries, so its field must be narrow."""
    return several_signatures(in_field=True) if crowded else None
