"""Messages to msgpack and back. Each body is a map with a `version` and a `type`."""

import re
import zlib
from functools import cache
from typing import TypeVar

import msgpack
from pydantic import ValidationError

from inkgate.protocol.fields import describe
from inkgate.protocol.messages import Capture, Message
from inkgate.vocabulary import MAX_FILE_BYTES, InvalidCapture, Reason

M = TypeVar("M", bound=Message)

VERSION = 1

# Without these, a megabyte of empty maps unpacks to 73 MB. An event has the most keys, about 40.
_MAX_KEYS = 64
_MAX_CONTAINERS = 16
_REASON_BY_KEY = {"subject": Reason.BAD_SUBJECT, "field": Reason.BAD_FIELD}


@cache
def type_name(kind: type[Message]) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()


def encode(message: Message) -> bytes:
    body = {"version": VERSION, "type": type_name(type(message)), **message.model_dump()}
    packed: bytes = msgpack.packb(body, datetime=True)
    return packed


def decode(body: bytes, *kinds: type[M]) -> M:
    """Decodes one of the given kinds of message. Anything else raises InvalidCapture."""
    fields = _unpack(body)
    version, name = fields.pop("version", None), fields.pop("type", None)
    if type(version) is not int or version != VERSION:
        raise InvalidCapture(Reason.WRONG_VERSION, f"version must be {VERSION}")
    for kind in kinds:
        if name == type_name(kind):
            return validate(kind, fields)
    names = " or ".join(type_name(kind) for kind in kinds)
    raise InvalidCapture(Reason.MALFORMED, f"type must be {names}")


def validate(kind: type[M], fields: dict[str, object]) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        key = next(iter(error.errors()[0]["loc"]), "")
        reason = _REASON_BY_KEY.get(str(key), Reason.MALFORMED)
        raise InvalidCapture(reason, describe(error)) from None


def refuse_large_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES >> 20
        raise InvalidCapture(Reason.TOO_LARGE, f"the file is over the limit of {limit} MiB")


def file_of(capture: Capture) -> bytes:
    """Returns the scan as the scanner wrote it. Inflating stops at the size limit."""
    if capture.compression is None:
        return capture.file
    try:
        file = zlib.decompressobj().decompress(capture.file, MAX_FILE_BYTES + 1)
    except zlib.error as error:
        raise InvalidCapture(Reason.MALFORMED, f"file: not zlib data ({error})") from None
    refuse_large_file(len(file))
    return file


def _unpack(body: bytes) -> dict[str, object]:
    containers = 0

    def counted(items: list[object]) -> list[object]:
        nonlocal containers
        containers += 1
        if containers > _MAX_CONTAINERS:
            raise ValueError("too many maps and arrays")
        return items

    def with_unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = dict(pairs)
        if len(counted(list(pairs))) != len(fields):
            raise ValueError("a key stands twice")
        return fields

    try:
        fields = msgpack.unpackb(
            body,
            max_array_len=_MAX_KEYS,
            max_map_len=_MAX_KEYS,
            list_hook=counted,
            object_pairs_hook=with_unique_keys,
            timestamp=3,
        )
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        cause = str(error) or type(error).__name__
        raise InvalidCapture(Reason.MALFORMED, f"the body is not msgpack: {cause}") from None
    if not isinstance(fields, dict):
        raise InvalidCapture(Reason.MALFORMED, "the body must be a msgpack map")
    return fields
