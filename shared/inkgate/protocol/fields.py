"""The validated values that messages, the HTTP API and the command line share."""

from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from inkgate.errors import Refusal
from inkgate.vocabulary import Rectangle

T = TypeVar("T")

# Persian and the Indic scripts spell with these, though Python calls them unprintable.
_JOINERS = str.maketrans("", "", "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}")
_FIELD_RULE = "must be left, top, right, bottom, as fractions of the page from 0 to 1"


def _printable(text: str) -> str:
    visible = text.translate(_JOINERS)
    if not visible.isprintable() or not visible.strip():
        raise ValueError("must be printable text, and not blank")
    return text


def _fits_a_queue_name(name: str) -> str:
    if len(name.encode()) > 64:
        raise ValueError("must be at most 64 bytes of UTF-8")
    return name


def _on_the_page(field: Rectangle) -> Rectangle:
    if not (0 <= field.left < field.right <= 1 and 0 <= field.top < field.bottom <= 1):
        raise ValueError(_FIELD_RULE)
    return field


def _shown_as(length: int, description: str) -> WithJsonSchema:
    """Gives a text's JSON schema, with as much of its rule as a portable pattern can say."""
    limits = {"minLength": 1, "maxLength": length, "pattern": r"^[^\x00-\x1f\x7f-\xa0\xad]+$"}
    return WithJsonSchema({"type": "string", **limits, "description": description})


Identifier = Annotated[
    str,
    Field(strict=True, max_length=128),
    AfterValidator(_printable),
    _shown_as(128, "Printable text, and not blank."),
]
Name = Annotated[
    Identifier,
    AfterValidator(_fits_a_queue_name),
    _shown_as(64, "Printable text of up to 64 bytes in UTF-8, and not blank."),
]
Note = Annotated[str, Field(strict=True, max_length=2000, pattern=r"^[^\x00]*$")]
FieldRectangle = Annotated[Rectangle, AfterValidator(_on_the_page)]

IDENTIFIER: TypeAdapter[str] = TypeAdapter(Identifier)
NAME: TypeAdapter[str] = TypeAdapter(Name)
_NOTE: TypeAdapter[str] = TypeAdapter(Note)
_FIELD: TypeAdapter[Rectangle] = TypeAdapter(FieldRectangle)


class Submitted(BaseModel, extra="forbid"):
    """Input that refuses unknown keys. A nil is read as absent, as many encoders mean it."""

    @model_validator(mode="before")
    @classmethod
    def _without_nils(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = cls.model_fields
        return {key: value for key, value in given.items() if value is not None or key not in known}


def describe(error: ValidationError) -> str:
    """Describes the first fault, without the value: that may be a scan or a secret."""
    fault = error.errors()[0]
    place = ".".join(str(part)[:40] for part in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def checked(what: str, kind: TypeAdapter[T], value: object) -> T:
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        raise Refusal(f"{what}: {describe(error)}", f"bad_{what}") from None


def parse_field(text: str | None) -> Rectangle | None:
    """Reads a rectangle as people type it: `0.1,0.7,0.6,0.9`, or `0,1;0,7;0,6;0,9`."""
    if not text:
        return None
    numbers = text.replace(",", ".").split(";") if ";" in text else text.split(",")
    try:
        return _FIELD.validate_python(numbers)
    except ValidationError:
        raise Refusal(f"field: {_FIELD_RULE}, such as 0.1,0.7,0.6,0.9", "bad_field") from None


def checked_note(note: str | None) -> str | None:
    """Returns a person's note, trimmed, or None if it is empty."""
    return checked("note", _NOTE, note or "").strip() or None
