import contextlib
import tracemalloc
from pathlib import Path

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgate.protocol import messages
from inkgate.protocol.codec import decode, encode, file_of
from inkgate.protocol.messages import Capture, Lookup, Reply
from inkgate.vocabulary import InvalidCapture, Purpose, Reason, Risk

FIELDS = {"version": 1, "type": "capture", "purpose": "verify", "subject": "s", "file": b"scan"}
RELEASED = sorted((Path(__file__).parents[1] / "formats").glob("*/*.msgpack"))

identifiers = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=128)
captures = st.builds(
    Capture,
    purpose=st.sampled_from(Purpose),
    subject=identifiers,
    file=st.binary(),
    transaction=st.none() | identifiers,
    risk=st.sampled_from(Risk),
    field=st.none() | st.tuples(*[st.floats(0, 0.4)] * 2, *[st.floats(0.5, 1)] * 2),
)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(0, 9), inner),
    max_leaves=8,
)


def reason_for(body):
    with pytest.raises(InvalidCapture) as refusal:
        decode(body, Capture)
    return refusal.value.reason


def assert_decodes_or_is_invalid(body):
    """Whatever is taken must be sound enough to be sent on."""
    with contextlib.suppress(InvalidCapture):
        message = decode(body, Capture, Lookup)
        if isinstance(message, Capture):
            assert isinstance(file_of(message), bytes)
        assert encode(message)


@given(captures)
def test_a_capture_comes_back_as_it_was_sent(capture):
    assert decode(encode(capture), Capture) == capture


@given(st.binary())
def test_any_bytes_decode_or_are_invalid(body):
    assert_decodes_or_is_invalid(body)


@given(st.sampled_from([*FIELDS, *Capture.model_fields]), values)
def test_any_value_in_any_field_decodes_or_is_invalid(key, value):
    assert_decodes_or_is_invalid(msgpack.packb(FIELDS | {key: value}))


@given(captures, st.data())
def test_a_cut_message_is_malformed(capture, data):
    body = encode(capture)
    assert reason_for(body[: data.draw(st.integers(0, len(body) - 1))]) is Reason.MALFORMED


@pytest.mark.parametrize(
    "subject", ["", " ", "a\nb", "a\x00", "\u202eabc", "x" * 129, 7, b"s", None]
)
def test_an_odd_subject_is_named_as_the_cause(subject):
    assert reason_for(msgpack.packb(FIELDS | {"subject": subject})) is Reason.BAD_SUBJECT


@pytest.mark.parametrize("subject", ["客户", "a b/c.#*", "\u0645\u200c\u06cc", "é" * 128])
def test_a_subject_is_opaque_text_in_any_script(subject):
    assert decode(msgpack.packb(FIELDS | {"subject": subject}), Capture).subject == subject


@pytest.mark.parametrize("version", [0, 2, "1", True, 1.0, None])
def test_only_version_one_is_taken(version):
    assert reason_for(msgpack.packb(FIELDS | {"version": version})) is Reason.WRONG_VERSION


def test_a_key_that_stands_twice_is_malformed():
    body = msgpack.Packer().pack_map_pairs([*FIELDS.items(), ("subject", "another")])
    assert reason_for(body) is Reason.MALFORMED


def test_nested_containers_cannot_swell_in_memory():
    body = msgpack.packb(FIELDS | {"field": [[[[{}] * 32] * 32] * 32] * 32})
    tracemalloc.start()
    assert reason_for(body) is Reason.MALFORMED
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(body)


def test_a_reply_has_no_place_for_a_score():
    assert set(Reply.model_fields) == {
        *("capture_id", "transaction", "outcome", "reason"),
        *("prompt", "detail", "have", "need", "review"),
    }


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_each_released_message_decodes_whole(file):
    message = decode(file.read_bytes(), getattr(messages, file.stem))
    now, then = msgpack.unpackb(encode(message)), msgpack.unpackb(file.read_bytes())
    assert now.pop("ticket", {}).items() >= then.pop("ticket", {}).items()
    assert now.items() >= then.items()
