"""What a station can and cannot do, on a real broker."""

import json
import socket
import zlib

import msgpack
import numpy as np
import pika.exceptions
import psutil
import pytest

from inkgate.errors import Forbidden, Refusal
from inkgate.evaluation.synthetic import Writer
from inkgate.operations.fleet.stations import revoke_station
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.upkeep.dead_letters import list_dead_letters
from inkgate.protocol.topology import ALERTS, QUEUES
from inkgate.runtime.broker import Broker
from inkgate.station import Outcome, Reason, Station
from inkgate.vocabulary import MAX_FILE_BYTES
from support import raw, slips
from support.counter import ADMIN
from support.deployment import json_lines
from support.servers import eventually

SLIP = slips.genuine(5)
BAD_INPUT = [
    (raw.capture("empty", b""), "unreadable"),
    (raw.capture("cut", SLIP[: len(SLIP) // 2]), "unreadable"),
    (raw.capture("letter", b"Dear sir"), "unreadable"),
    (b"", "malformed"),
    (b"\xc1 not msgpack", "malformed"),
    (raw.capture("s", SLIP)[:-9], "malformed"),
    (msgpack.packb({"version": 1, "type": "ping"}), "malformed"),
    (raw.capture("s", SLIP, riks="high"), "malformed"),
    (raw.capture("s", SLIP, **{"a\x00": 1}), "malformed"),
    (raw.capture("s", SLIP, compression="zlib"), "malformed"),
    (raw.capture("s", SLIP, version=2), "wrong_version"),
    (raw.capture("x" * 129, SLIP), "bad_subject"),
    (raw.capture("a\x00b", SLIP), "bad_subject"),
    (raw.capture("s", SLIP, field=[0, 0, float("nan"), 1]), "bad_field"),
    (msgpack.packb({"version": 1, "type": "lookup"}), "unknown_capture"),
]


@pytest.fixture
def station(deployment):
    with raw.RawStation(deployment.new_station()) as connected:
        yield connected


def test_the_file_from_station_add_is_all_that_a_client_needs(deployment, tmp_path):
    file, name = tmp_path / "till.json", slips.new_name("<b>caisse.é/#")
    assert deployment.command("station", "add", name, "--output", file).returncode == 0
    assert file.stat().st_mode & 0o777 == 0o600
    subject = deployment.enrolled(slips.new_name("مشتری\u200cچند/../*"))
    with Station.load(file) as station:
        assert station.verify(subject, SLIP).outcome is Outcome.ACCEPTED
    assert find_outcomes(deployment.store, ADMIN, subject=subject)[0].station == name
    listed = json_lines(deployment.command("station", "list", "--json"))
    assert name in [each["station"] for each in listed]


def test_bad_input_is_invalid_with_its_cause_and_no_worker_minds(deployment, station):
    processes = [child.process.pid for child in deployment.stack.children.values()]
    for body, reason in BAD_INPUT:
        reply = station.ask(body)
        assert (reply["outcome"], reply["reason"], bool(reply["detail"])) == (
            "invalid",
            reason,
            True,
        )
    for unanswerable in ({"user_id": None}, {"reply_to": None}, {"correlation_id": b"\xff"}):
        station.publish(raw.capture("s", SLIP), **unanswerable)
    assert station.ask(raw.capture(deployment.enrolled(), SLIP))["outcome"] == "accepted"
    assert [
        child.process.pid for child in deployment.stack.children.values() if child.running
    ] == processes
    assert list_dead_letters(deployment.store) == []


def test_a_reply_holds_no_score_and_logs_hold_the_capture_id_but_no_pixels_or_secrets(
    deployment, station
):
    subject = deployment.enrolled()
    reply = station.ask(raw.capture(subject, slips.stranger(0)))
    assert {name for name, value in reply.items() if value is not None} == {
        "version", "type", "capture_id", "outcome", "prompt",
    }  # fmt: skip
    logs = deployment.logs()
    lines = [json.loads(line) for line in logs.splitlines() if reply["capture_id"] in line]
    assert {line["service"] for line in lines} == {"scanner-ingest", "quality-gate", "verifier"}
    assert max(len(json.dumps(line)) for line in lines) < 400
    assert subject not in logs
    assert deployment.broker.parameters(deployment.broker.urls[0]).credentials.password not in logs


def test_a_station_cannot_pose_as_another(deployment, station):
    with raw.RawStation(deployment.new_station()) as other:
        body = raw.capture(slips.new_name(), slips.BLANK)
        capture_id = station.ask(body, headers={"station": other.name})["capture_id"]
        assert (
            find_outcomes(deployment.store, ADMIN, capture_id=capture_id)[0].station == station.name
        )
        capture_id = station.publish(body, reply_to=other.queue)
        eventually(lambda: find_outcomes(deployment.store, ADMIN, capture_id=capture_id))
        assert other.reply(seconds=0.3) is None
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="user_id"):
            station.publish(body, user_id=other.name)


def test_a_station_cannot_read_or_write_past_its_own_door(deployment):
    broker = deployment.new_station()
    # A name that begins like this one's must not fall under its permissions.
    with raw.RawStation(deployment.new_station(f"{broker.account}.2")) as other:
        verifier = QUEUES["verifier"]
        attempts = [
            lambda station: station.channel.basic_get(other.queue),
            lambda station: station.channel.basic_get(verifier),
            lambda station: station.channel.queue_declare(f"{other.queue}x", exclusive=True),
            lambda station: station.channel.queue_bind(station.queue, ALERTS, "#"),
            lambda station: station.channel.queue_bind(station.queue, "inkgate.captures"),
            lambda station: station.publish(b"", exchange="", routing_key=verifier),
            lambda station: station.publish(b"", exchange="", routing_key=other.queue),
            lambda station: station.publish(b"", exchange=ALERTS),
        ]
        for attempt in attempts:
            with (
                raw.RawStation(broker) as station,
                pytest.raises(pika.exceptions.ChannelClosedByBroker) as refusal,
            ):
                attempt(station)
            assert refusal.value.reply_code == 403


def test_no_routing_key_or_header_skips_the_gate_and_no_station_enrols_unasked(deployment, station):
    verifier, subject = QUEUES["verifier"], deployment.enrolled()
    reply = station.ask(
        raw.capture(subject, slips.BLANK), routing_key=verifier, headers={"CC": [verifier]}
    )
    assert reply["reason"] == "blank"
    assert station.ask(raw.capture(subject, SLIP, purpose="enrol"))["reason"] == "no_enrolment"
    assert list_dead_letters(deployment.store) == []


def test_revoking_cuts_an_open_connection_and_the_client_gives_up_at_once(deployment):
    broker = deployment.new_station()
    with raw.RawStation(broker) as station:
        revoke_station(deployment.store, ADMIN, broker.account)
        with pytest.raises(pika.exceptions.ConnectionClosedByBroker):
            # Any request could be refused first, in the moment before the connection is cut.
            station.connection.sleep(30)
    with Station(broker) as client, pytest.raises(Forbidden, match="revoked"):
        client.verify("s", SLIP)
    with Station(deployment.broker, acting_for=broker.account) as in_flight:
        assert in_flight.verify("s", SLIP).reason is Reason.UNKNOWN_STATION


def test_a_station_cannot_take_the_services_account(deployment):
    with pytest.raises(Refusal, match="broker's own"):
        deployment.new_station(deployment.broker.account)


def test_an_uncompressed_colour_a4_page_at_600_dpi_goes_through(lone_deployment):
    signature = Writer(0).sign(5).repeat(2, 0).repeat(2, 1)
    page = np.full((7016, 4960), np.median(signature), np.uint8)
    page[5000 : 5000 + signature.shape[0], 900 : 900 + signature.shape[1]] = signature
    file = b"P6\n4960 7016\n255\n" + page.repeat(3).tobytes()
    with lone_deployment.local() as station:
        assert station.verify(lone_deployment.enrolled(), file).outcome is Outcome.ACCEPTED
    # A station in another language need not compress it.
    with raw.RawStation(lone_deployment.new_station()) as station:
        assert station.ask(raw.capture(lone_deployment.enrolled(), file))["outcome"] == "accepted"


def test_a_file_past_the_limit_is_refused_by_the_client_and_by_ingest(lone_deployment):
    file = bytes(MAX_FILE_BYTES + 1)
    with lone_deployment.local() as station:
        assert station.verify("s", file).reason is Reason.TOO_LARGE
    with raw.RawStation(lone_deployment.new_station()) as station:
        packed = raw.capture("s", zlib.compress(file, 1), compression="zlib")
        assert station.ask(packed)["reason"] == "too_large"


def test_an_idle_station_keeps_its_connection_alive_through_a_firewall(servers):
    def sockets():
        return {(each.fd, each.laddr) for each in psutil.Process().net_connections()}

    broker = Broker([servers.everything("sqlite")["amqp_url"]])
    before = sockets()
    with Station(broker) as station:
        station.connect()
        ((descriptor, _),) = sockets() - before
        with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as connection:
            assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) <= 60
