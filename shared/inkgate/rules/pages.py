"""A page or field with more handwriting than one signature, where nothing says which is meant."""

from inkgate.vocabulary import InvalidCapture, Reason

NAME_THE_FIELD = "The page has several pieces of handwriting. Name the signature's field."
NARROW_THE_FIELD = "The field holds more handwriting than one signature. Name a smaller field."


def several_signatures(in_field: bool) -> InvalidCapture:
    detail = NARROW_THE_FIELD if in_field else NAME_THE_FIELD
    return InvalidCapture(Reason.SEVERAL_SIGNATURES, detail)
