"""What a copy of RabbitMQ's folder holds, and how large it grows."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgpack
import pytest

from inkgate.monitor.broker import sweep
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.cases import kept_capture
from inkgate.protocol.sealing import seal
from inkgate.protocol.topology import DEAD_LETTERS, Send
from inkgate.station import Outcome, Station
from inkgate.store.vault import Vault
from inkgate.vocabulary import Scope
from support import raw, slips
from support.counter import ADMIN
from support.servers import Process, eventually


@pytest.fixture
def stack(lone_deployment):
    lone_deployment.stack.wait_until_ready()
    return lone_deployment


@pytest.fixture
def on_disk(servers):
    if not isinstance(servers.rabbitmq, Process):
        pytest.skip(
            "RabbitMQ's files cannot be read inside a container. "
            "Run again with DOCKER_HOST=unix:///dev/null, which starts it as a process."
        )
    folder = Path(servers.rabbitmq.child.environment["RABBITMQ_MNESIA_BASE"])

    def measure(of=Path.read_bytes):
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(FileNotFoundError):
                    yield of(Path(parent, name))

    return measure


def found(on_disk, *secrets):
    return {secret for file in on_disk() for secret in secrets if secret in file}


def test_the_client_the_api_and_the_workers_leave_no_signature_and_no_id(stack, on_disk):
    subject, broker = stack.enrolled(writer=7), stack.new_station()
    by_client, by_http = slips.genuine(5, 7), slips.genuine(6, 7)
    # With no key, as from a station file of the first release.
    with Station(broker) as station:
        reply = station.verify(subject, by_client)
    with stack.api(Scope.CAPTURES, station=broker.account) as api:
        query = {"purpose": "verify", "subject": subject}
        assert api.post("/captures", params=query, content=by_http).json()["outcome"] == "accepted"
    (outcome,) = find_outcomes(stack.store, ADMIN, capture_id=reply.capture_id)
    ink = kept_capture(stack.store, ADMIN, outcome.id)[1].to_bytes()
    pieces = [each[len(each) // 2 :][:32] for each in (by_client, by_http, ink)]
    # The capture id is no secret, and shows that this is the right place to look.
    known = reply.capture_id.encode()
    assert found(on_disk, subject.encode(), *pieces, known) == {known}


def test_a_plain_capture_and_a_dropped_dead_letter_leave_the_disk_with_a_sweep(stack, on_disk):
    subject, letter = slips.new_name(), os.urandom(32)
    with raw.RawStation(stack.new_station()) as station, stack.broker.connect() as link:
        link.publish_now(Send(DEAD_LETTERS, letter))
        link.call(link.channel.queue_purge, DEAD_LETTERS)
        assert station.ask(raw.capture(subject, slips.BLANK))["reason"] == "blank"
    secrets = {subject.encode(), letter}
    assert found(on_disk, *secrets) == secrets
    sweep(stack.broker)
    eventually(lambda: not found(on_disk, *secrets), 10)


def test_large_pages_push_all_earlier_ones_off_the_disk_with_no_sweep(stack, on_disk):
    def size():
        return sum(on_disk(lambda file: file.stat().st_size))

    def pages_left_after_another():
        station.ask(page)
        time.sleep(0.6)  # a queue cuts its log at most once a second
        return round((size() - before) / len(page))

    before, page = size(), raw.capture("s", os.urandom(11_000_000))
    with raw.RawStation(stack.new_station()) as station:
        for _ in range(2):
            pages_left_after_another()
            # It takes up to five more. Left to itself, the broker would keep over twenty.
            assert any(pages_left_after_another() <= 1 for _ in range(9))


def test_a_client_with_a_retired_key_is_given_the_new_one(stack, tmp_path):
    (retired := Vault(tmp_path / "key")).add_master_key()
    subject, broker = stack.enrolled(), stack.new_station()
    with Station(broker, key=retired.public_key()) as station:
        assert station.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
        assert station.key == stack.store.vault.public_key()
    with raw.RawStation(broker) as station:
        key = station.ask(msgpack.packb({"version": 1, "type": "key_request"}))["key"]
        sealed = seal(raw.capture(subject, slips.genuine(6)), key)
        for damaged in (sealed[:-1], sealed[:60], sealed[:48] + bytes(100)):
            assert station.ask(damaged)["reason"] == "malformed"
        assert station.ask(sealed)["outcome"] == "accepted"
