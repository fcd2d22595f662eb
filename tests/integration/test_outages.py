"""Each part fails in turn, with the rest running."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx2
import psycopg
import pytest
import redis
from sqlalchemy import update

from inkgate.errors import Outage
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.upkeep.dead_letters import list_dead_letters, remove_dead_letters
from inkgate.operations.upkeep.setup import declare_queues
from inkgate.operations.upkeep.status import ping_workers
from inkgate.protocol.topology import DEAD_LETTERS, QUEUE_LIMIT, QUEUES, Send
from inkgate.runtime import worker
from inkgate.runtime.broker import Broker
from inkgate.runtime.vitals import Vitals
from inkgate.station import NoAnswer, Outcome
from inkgate.store.cache import CachedModel
from inkgate.store.tables import Decision, Subject
from inkgate.vocabulary import Service
from support import raw, slips
from support.counter import ADMIN
from support.deployment import json_lines
from support.servers import eventually


@pytest.fixture
def stack(lone_deployment):
    lone_deployment.stack.wait_until_ready()
    return lone_deployment


def alert_reasons(stack):
    return [alert.reason for alert in list_alerts(stack.store, ADMIN)]


@pytest.mark.parametrize("crash", ["die_before_publishing", "die_before_acknowledging"])
def test_a_crash_after_the_commit_gives_the_same_reply_and_counts_one_try(stack, crash):
    subject = stack.enrolled()
    with raw.RawStation(stack.new_station()) as station:
        with stack.sabotaged(crash, "verifier"):
            station.publish(raw.capture(subject, slips.stranger(0)))
            eventually(lambda: describe_subject(stack.store, subject).failures)
            eventually(lambda: not stack.processes("verifier")[0].child.running)
        assert station.reply()["outcome"] == "rejected"
    assert describe_subject(stack.store, subject).failures == 1
    assert len(find_outcomes(stack.store, ADMIN, subject=subject)) == 6


def test_a_late_answer_never_reaches_the_next_customer_and_waits_for_its_own_station(stack):
    subject = stack.enrolled()
    with stack.local(timeout=1) as station:
        with stack.without("verifier"):
            with pytest.raises(NoAnswer) as late:
                station.verify(subject, slips.genuine(5))
            assert stack.command("status").returncode == 1
        eventually(lambda: len(find_outcomes(stack.store, ADMIN, subject=subject)) == 6)
        assert (
            eventually(lambda: station.verify(subject, slips.BLANK, capture_id=subject)).reason
            == "blank"
        )
    # An hour on, every cached thing may have expired. The record answers all the same.
    with stack.store.write() as work:
        an_hour_ago = update(Decision).values(at=work.now - timedelta(hours=1))
        work.sql.execute(an_hour_ago.filter_by(subject=subject))
    redis.Redis.from_url(stack.settings.url("redis_url")).flushdb()
    with stack.local() as back:
        again = back.verify(subject, slips.genuine(5), capture_id=late.value.capture_id)
    assert again.outcome is Outcome.ACCEPTED


def test_a_reply_to_another_capture_is_passed_over(stack):
    subject = stack.enrolled()
    with stack.local() as station, raw.RawStation(stack.broker) as earlier:
        station.connect()
        earlier.publish(raw.capture(subject, slips.genuine(5)), reply_to=station._replies)
        assert station.connect().wait(lambda: bool(station.connect().inbox), 30)
        assert station.verify(subject, slips.stranger(0)).outcome is Outcome.REJECTED


def read_only_database(stack, servers, on):
    url = stack.settings.database_url.get_secret_value()
    server, _, name = url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {on}")
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
        )


def full_redis(stack, servers, on):
    cache = redis.Redis.from_url(stack.settings.url("redis_url"))
    cache.config_set("maxmemory-policy", "noeviction", "maxmemory", 1 if on else 0)


def test_verdicts_go_on_while_redis_takes_no_writes(stack, servers):
    subject = stack.enrolled()
    full_redis(stack, servers, True)
    try:
        with stack.local() as station:
            assert station.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
            replies = [station.verify(subject, slips.BLANK) for _ in range(3)]
    finally:
        full_redis(stack, servers, False)
    assert [reply.outcome for reply in replies] == ["recapture", "recapture", "referred"]


def test_a_database_that_takes_no_writes_delays_a_capture_and_poisons_nothing(stack, servers):
    pongs = ping_workers(stack.broker, 10)
    ingest = next(each for each in pongs if each.service == "scanner-ingest")
    health = f"http://127.0.0.1:{ingest.metrics_port}/healthz"
    with raw.RawStation(stack.new_station()) as station:
        read_only_database(stack, servers, True)
        try:
            station.publish(raw.capture(slips.new_name(), slips.BLANK))
            eventually(lambda: httpx2.get(health, trust_env=False).status_code == 503)
            assert station.reply(seconds=1.5) is None
        finally:
            read_only_database(stack, servers, False)
        assert station.reply()["reason"] == "blank"
    eventually(lambda: httpx2.get(health, trust_env=False).status_code == 200)
    assert list_dead_letters(stack.store) == []


def test_a_disk_alarm_holds_captures_back_and_raises_an_alert_until_it_clears(stack, servers):
    subject = stack.enrolled()
    servers.rabbitmq.rabbitmqctl("set_disk_free_limit", "1000000GB")
    with ThreadPoolExecutor() as threads, stack.local() as patient:
        try:
            with stack.local(timeout=1) as hasty, pytest.raises(NoAnswer, match="short of disk"):
                hasty.verify(subject, slips.BLANK)
            waiting = threads.submit(patient.verify, subject, slips.genuine(5))
            eventually(lambda: "broker_alarm" in alert_reasons(stack))
            with pytest.raises(Outage, match="low on disk"):
                ping_workers(stack.broker, 2)
        finally:
            servers.rabbitmq.rabbitmqctl("set_disk_free_limit", "50MB")
        assert waiting.result().outcome is Outcome.ACCEPTED
    eventually(lambda: "broker_alarm" not in alert_reasons(stack))


@pytest.mark.parametrize("service", [Service.SCANNER_INGEST, Service.VERIFIER])
def test_a_full_queue_gives_busy_at_once_and_counts_nothing(stack, service):
    subject, queue = stack.enrolled(), QUEUES[service]
    with stack.local(timeout=9) as station, stack.broker.connect() as link:
        with stack.without(service):
            for _ in range(2 * QUEUE_LIMIT):
                if not link.publish_now(Send(queue, b"filler")):
                    break
            try:
                assert (
                    station.verify(subject, slips.genuine(5), capture_id=subject).outcome == "busy"
                )
                assert link.depth(queue) < QUEUE_LIMIT * 1.1
            finally:
                link.call(link.channel.queue_purge, queue)
        again = station.verify(subject, slips.genuine(5), capture_id=subject)
    assert again.outcome is Outcome.ACCEPTED


def test_a_worker_that_has_just_connected_waits_for_room_in_the_next_queue(servers, monkeypatch):
    monkeypatch.setattr(worker, "_RECONNECTING_SECONDS", 60)
    broker, handled = Broker([servers.everything("sqlite")["amqp_url"]]), threading.Event()
    declare_queues(broker)
    own, onward = QUEUES[Service.QUALITY_GATE], QUEUES[Service.VERIFIER]

    def pass_on(delivery):
        handled.set()
        return [Send(onward, delivery.body, if_full=Send("turned away", b""))]

    duties = worker.Duties(pass_on, dict, print)
    gate = worker.Worker(Service.QUALITY_GATE, broker, duties, Vitals(Service.QUALITY_GATE, bool))
    with broker.connect() as link, ThreadPoolExecutor() as threads:
        while link.publish_now(Send(onward, b"backlog")):
            pass
        link.publish_now(Send(own, b"capture"))
        threads.submit(gate.run)
        try:
            assert handled.wait(30)
            link.wait(lambda: False, 0.5)
            link.consume(onward)
            while link.receive(10).body != b"capture":
                pass
        finally:
            gate.stopping.set()


def test_a_message_that_keeps_crashing_is_set_aside_and_can_be_retried_or_dropped(stack):
    subject, cache = stack.enrolled(), redis.Redis.from_url(stack.settings.url("redis_url"))
    with stack.store.read() as work:
        template = work.sql.get_one(Subject, subject).template_id
    junk = CachedModel(template, b"not what was sealed here")
    stack.store.cache.keep_model(subject, stack.settings.matcher, junk)
    with raw.RawStation(stack.new_station()) as station:
        kept, dropped = (station.publish(raw.capture(subject, slips.genuine(n))) for n in (5, 6))
        eventually(lambda: len(list_dead_letters(stack.store)) == 2)
        eventually(lambda: "dead_letters" in alert_reasons(stack))
        listed = json_lines(stack.command("dead-letters", "list", "--json"))
        assert {(each["capture_id"], each["queue"]) for each in listed} == {
            (kept, "inkgate.verifier"),
            (dropped, "inkgate.verifier"),
        }
        crashes = [
            json.loads(line) for line in stack.logs().splitlines() if "handler_crashed" in line
        ]
        assert [crash["capture_id"] for crash in crashes].count(kept) == 3

        cache.flushdb()
        assert len(remove_dead_letters(stack.store, ADMIN, dropped, retry=False)) == 1
        assert len(remove_dead_letters(stack.store, ADMIN, None, retry=True)) == 1
        reply = station.reply()
    assert (reply["capture_id"], reply["outcome"]) == (kept, "accepted")
    eventually(lambda: "dead_letters" not in alert_reasons(stack))


def test_a_retried_capture_keeps_the_time_when_it_first_reached_the_broker(stack):
    subject, queue = slips.new_name(), QUEUES[Service.SCANNER_INGEST]
    with raw.RawStation(stack.new_station()) as station, stack.without("scanner-ingest"):
        station.publish(raw.capture(subject, slips.BLANK))
        with stack.broker.connect() as link:
            link.consume(queue, prefetch=100)
            while (delivery := link.receive(30)).properties.user_id != station.name:
                pass
            link.reject(delivery, requeue=False)
            eventually(lambda: link.depth(DEAD_LETTERS))
        before_the_retry = datetime.now(UTC)
        assert len(remove_dead_letters(stack.store, ADMIN, None, retry=True)) == 1
    (outcome,) = eventually(lambda: find_outcomes(stack.store, ADMIN, subject=subject))
    assert outcome.received_at < before_the_retry
