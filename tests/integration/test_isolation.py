"""What one file, one station or one row can do to everyone else."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psycopg
import pytest
import redis
from sqlalchemy import func, select, update

from inkgate.console.context import WAITING_FOR_A_STATION
from inkgate.errors import Outage
from inkgate.operations.fleet.alerts import list_alerts, resolve
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.operations.upkeep.keys import rewrap_all
from inkgate.protocol.topology import CAPTURES, REPLY_QUEUE_LIMITS, Send, reply_queue
from inkgate.rules import stations
from inkgate.runtime.reader import Readers
from inkgate.station import Outcome, Station
from inkgate.station.watch import FolderWatch
from inkgate.store.tables import Alert, Decision, Subject
from inkgate.vocabulary import Scope
from support import costly, raw, slips
from support.counter import ADMIN, Counter
from support.servers import eventually


@pytest.fixture
def stack(lone_deployment):
    lone_deployment.stack.wait_until_ready()
    return lone_deployment


def alerts_of(store, reason):
    return [alert for alert in list_alerts(store, ADMIN) if alert.reason == reason]


@contextmanager
def frozen(stack, service):
    (process,) = stack.processes(service)
    process.freeze()
    try:
        yield
    finally:
        process.thaw()


def decided(store, station, before=None):
    query = select(func.count()).where(Decision.station == station)
    with store.read() as work:
        return work.sql.scalar(query.where(Decision.at < before) if before else query)


def test_a_costly_file_and_a_heap_of_pages_hold_up_only_their_own_station(stack):
    subject, page = stack.enrolled(), raw.capture("s", os.urandom(11_000_000))
    with raw.RawStation(stack.new_station()) as slow, stack.local() as other:
        first = slow.publish(raw.capture(slips.new_name(), costly.SLOW_PDF))
        for _ in range(7):
            slow.publish(page)
        assert other.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
        assert decided(stack.store, slow.name) == 0
        replies = [slow.reply(120) for _ in range(8)]
    assert [(reply["outcome"], reply["reason"]) for reply in replies[:2]] == [
        ("busy", None),
        ("invalid", "too_large"),
    ]
    assert replies[1]["capture_id"] == first
    assert slow.name in [alert.station for alert in alerts_of(stack.store, "station_flooding")]


def test_a_resend_is_answered_without_reading_its_file_again(counter, monkeypatch):
    first = counter.verify("s", b"Dear sir", capture_id="once")
    monkeypatch.delattr(Readers, "read")
    assert counter.verify("s", b"Dear sir", capture_id="once") == first


@pytest.mark.parametrize("service", ["scanner-ingest", "verifier"])
def test_a_capture_overtakes_another_stations_flood_at_each_stage(stack, service):
    subject, flooder = stack.enrolled(), stack.new_station(unlimited=True)
    with (
        raw.RawStation(flooder) as flood,
        raw.RawStation(stack.new_station()) as other,
        stack.broker.connect() as link,
    ):
        with stack.without(service):
            for _ in range(100):
                flood.publish(raw.capture(subject + " who", slips.genuine(0)))
            eventually(lambda: link.depth(f"inkgate.{service}") >= 100)
            capture_id = other.publish(raw.capture(subject, slips.genuine(5)))
            eventually(lambda: link.depth(f"inkgate.{service}") >= 101)
        assert other.reply()["outcome"] == "accepted"
        eventually(lambda: decided(stack.store, flood.name) == 100)
    (outcome,) = find_outcomes(stack.store, ADMIN, capture_id=capture_id)
    assert decided(stack.store, flood.name, before=outcome.at) < 60


@pytest.mark.parametrize("with_redis", [True, False])
def test_past_its_limit_a_station_is_busy_and_named_and_others_are_not(
    new_store, servers, with_redis
):
    counter = Counter(new_store(station_captures_per_minute=3))
    counter.add_station("fast", unlimited=False)
    counter.add_station("other", unlimited=False)
    if not with_redis:
        counter.store.cache.away.acquire()

    def send(number, station="fast"):
        options = {"station": station, "capture_id": str(number), "transaction": "t"}
        reply = counter.verify(f"s{number}", slips.BLANK, **options)
        # Replicas share the count through Redis.
        if with_redis:
            counter.use(counter.profile)
        assert reply.transaction == "t"
        return reply.outcome

    assert [send(number) for number in range(5)] == ["recapture"] * 3 + ["busy"] * 2
    assert (send(0), send(4, "other"), decided(counter.store, "fast")) == ("recapture",) * 2 + (3,)
    assert [alert.station for alert in alerts_of(counter.store, "station_flooding")] == ["fast"]


def test_a_watched_folder_waits_out_its_limit_and_loses_nothing(stack, tmp_path):
    broker, cache = stack.new_station(), redis.Redis.from_url(stack.settings.url("redis_url"))
    cache.set(f"inkgate:captures:{broker.account}", stack.settings.station_captures_per_minute)
    for name in "ab":
        (tmp_path / f"verify__{slips.new_name(name)}.png").write_bytes(slips.BLANK)
    said = []

    def next_minute(text):
        said.append(text)
        cache.delete(f"inkgate:captures:{broker.account}")

    with Station(broker) as station:
        replies = FolderWatch(tmp_path, station, next_minute).forever()
        assert [next(replies)[1].reason for _ in "ab"] == ["blank", "blank"]
    assert ["busy" in text for text in said] == [True]


def test_a_reply_queue_that_nobody_reads_is_bounded_whatever_it_was_declared_with(stack):
    broker, most = stack.new_station(), REPLY_QUEUE_LIMITS["max-length"]
    queue = reply_queue(broker.account, "hoard")
    with broker.connect() as own, stack.broker.connect() as services:
        own.call(
            own.channel.queue_declare, queue, exclusive=True, arguments={"x-max-length": 10**6}
        )
        for _ in range(most + 50):
            services.publish(Send(queue, b"reply"), lambda _: None)
        services.drain(30)
        assert own.depth(queue) == most


def test_a_message_with_no_sender_cannot_use_up_the_share_of_the_station_it_names(stack):
    victim = stack.new_station()
    with stack.new_station().connect() as link, raw.RawStation(victim) as station:
        with frozen(stack, "scanner-ingest"):
            body = bytes(65 * 2**20)
            assert link.publish_now(Send("", body, CAPTURES, station=victim.account))
            station.publish(raw.capture(slips.new_name(), slips.BLANK))
        assert station.reply()["reason"] == "blank"


def test_http_captures_that_wait_for_the_broker_leave_the_console_free(stack):
    name, count = stack.new_station().account, WAITING_FOR_A_STATION + 1
    with stack.api(Scope.CAPTURES, station=name) as api, ThreadPoolExecutor(count) as threads:

        def post():
            query = {"purpose": "verify", "subject": slips.new_name()}
            return api.post("/captures", params=query, content=b"no scan").json()["outcome"]

        with frozen(stack, "scanner-ingest"):
            posts = [threads.submit(post) for _ in range(count)]
            # The one too many is answered, so all the others are waiting.
            eventually(lambda: any(each.done() for each in posts))
            for page in ("healthz", "login"):
                url = f"{stack.settings.console_url}/{page}"
                assert httpx2.get(url, trust_env=False, timeout=20).status_code == 200
            assert [each.result() for each in posts if each.done()] == ["busy"]
        assert sorted(each.result() for each in posts) == ["busy"] + ["invalid"] * (count - 1)


def test_a_station_that_locks_several_customers_is_slowed_until_an_operator_says(new_store):
    counter = Counter(new_store(lock_after=1))
    counter.add_station("rogue", unlimited=False)
    *locked, spared = (counter.enrolled(samples=3) for _ in range(stations.LOCKED_CUSTOMERS + 1))
    for subject in locked:
        assert alerts_of(counter.store, "station_suspect") == []
        assert counter.verify(subject, slips.stranger(0), station="rogue").outcome == "rejected"
    (alert,) = alerts_of(counter.store, "station_suspect")
    assert (alert.station, alert.subject, alert in counter.published_alerts) == (
        "rogue",
        None,
        True,
    )

    again = {"station": "rogue", "capture_id": "again"}
    assert counter.verify(spared, slips.stranger(0), **again).outcome is Outcome.BUSY
    assert not describe_subject(counter.store, spared).failures
    resolve(counter.store, ADMIN, alert.id)
    assert counter.verify(spared, slips.stranger(0), **again).outcome is Outcome.REJECTED
    assert alerts_of(counter.store, "station_suspect") == []


def test_a_station_that_tries_many_ids_gets_one_try_at_a_time_until_it_stops(counter):
    counter.add_station("rogue", unlimited=False)

    def guess(subject=None):
        return counter.verify(
            subject or slips.new_name(), slips.genuine(0), station="rogue"
        ).outcome

    def pass_time(span):
        with counter.store.write() as work:
            work.sql.execute(update(Decision).values(at=work.now - span))
            work.sql.execute(update(Alert).values(updated_at=work.now - span))

    assert {guess() for _ in range(stations.UNKNOWN_IDS)} == {"referred"}
    assert "20 unknown ids" in alerts_of(counter.store, "station_suspect")[0].detail
    # It cannot tell an id that exists by the answer.
    assert (guess(), guess(counter.enrolled(samples=3))) == ("busy", "busy")
    pass_time(stations.SLOWED_PACE)
    assert (guess(), guess()) == ("referred", "busy")
    pass_time(stations.SLOWED_FOR)
    assert (guess(), guess()) == ("referred", "referred")


def test_a_damaged_key_refers_its_own_subject_and_stops_nothing(counter):
    store, damaged, sound = counter.store, counter.enrolled(samples=3), counter.enrolled()
    counter.verify(damaged, slips.stranger(0))
    with store.write() as work:
        work.sql.get_one(Subject, damaged).wrapped_key = b"rot"
    assert counter.verify(damaged, slips.genuine(5)).outcome is Outcome.REFERRED
    assert [alert.subject for alert in alerts_of(store, "damaged_key")] == [damaged]
    assert rewrap_all(store, ADMIN) == 1
    assert counter.verify(sound, slips.genuine(5)).outcome is Outcome.ACCEPTED

    # The operator's pages open, and the way out works.
    for outcome in find_outcomes(store, ADMIN, subject=damaged):
        assert case_of(store, ADMIN, outcome.id).ink is None
    assert on_file(store, ADMIN, damaged).references == []
    erase(store, ADMIN, damaged)
    assert counter.verify(counter.enrolled(damaged), slips.genuine(5)).outcome == "accepted"

    store.vault.key_file.unlink()
    with pytest.raises(Outage):
        counter.verify(sound, slips.genuine(6))


def test_a_held_row_delays_only_its_own_subject_and_is_logged(stack):
    held, unrelated = stack.enrolled(), stack.enrolled()
    with (
        psycopg.connect(stack.settings.database_url.get_secret_value()) as holder,
        raw.RawStation(stack.new_station()) as station,
    ):
        holder.execute("SELECT 1 FROM subjects WHERE id = %s FOR UPDATE", [held])
        waiting = station.publish(raw.capture(held, slips.genuine(5)))
        assert station.ask(raw.capture(unrelated, slips.genuine(5)))["outcome"] == "accepted"
        assert [line for line in stack.logs().splitlines() if waiting in line and "held" in line]
        holder.rollback()
        reply = station.reply()
    assert (reply["capture_id"], reply["outcome"]) == (waiting, "accepted")
