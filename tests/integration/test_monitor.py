import threading
from datetime import timedelta

import cv2
import msgpack
import pytest
import redis
from prometheus_client import REGISTRY
from sqlalchemy import update

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.monitor import queues
from inkgate.monitor.notices import call_webhook
from inkgate.monitor.queues import SLOW_SECONDS, QueueWatch
from inkgate.monitor.stations import count_new_decisions, watch_for_silence
from inkgate.operations.fleet.alerts import list_alerts, resolve
from inkgate.operations.fleet.trends import trends
from inkgate.operations.upkeep.setup import declare_queues
from inkgate.protocol.topology import ALERTS, QUEUES, Send
from inkgate.runtime.broker import Broker
from inkgate.runtime.vitals import Vitals
from inkgate.runtime.worker import Duties, Worker
from inkgate.store.tables import FLEET, RegisteredStation
from inkgate.vocabulary import Service
from support import slips
from support.counter import ADMIN
from support.hosts import receiving
from support.servers import eventually


def alerts_for(store, reason):
    return [alert for alert in list_alerts(store, ADMIN) if alert.reason == reason]


def test_many_people_failing_raise_one_alert_that_clears_on_recovery(counter):
    def faults_after(people, slip):
        for person in people:
            counter.verify(person, slip)
            count_new_decisions(counter.store)
        return [alert.station for alert in alerts_for(counter.store, "station_fault")]

    assert faults_after(["one person"] * 10, slips.BLANK) == []
    assert faults_after("abcdefghij", slips.BLANK) == ["till"]
    redis.Redis.from_url(counter.store.settings.url("redis_url")).flushdb()
    assert faults_after("z", slips.genuine(0)) == ["till"]
    assert faults_after("klmnopqrstuvwxy", slips.genuine(0)) == []


def test_dirty_glass_raises_an_alert_before_any_capture_is_refused(counter):
    def faults_after(people, sigma):
        for person in people:
            page = cv2.GaussianBlur(Writer(person).sign(0), (0, 0), sigma)
            assert counter.verify(str(person), as_png(page)).outcome == "referred"
        count_new_decisions(counter.store)
        return [alert.detail for alert in alerts_for(counter.store, "station_fault")]

    assert faults_after(range(45), 0.1) == []
    (detail,) = faults_after(range(45, 60), 1.5)
    assert "what is usual here" in detail
    # What was usual is recalled from the record, so the fault does not become the norm.
    redis.Redis.from_url(counter.store.settings.url("redis_url")).flushdb()
    assert faults_after(range(60, 76), 1.5) == [detail]
    assert faults_after(range(15), 0.1) == []


def test_tallies_count_each_capture_once_for_its_station_and_the_fleet(counter):
    counter.add_station("other")
    counter.verify("a", slips.BLANK)
    counter.verify("a", slips.genuine(0))
    counter.verify("a", slips.genuine(0), station="other")
    assert [count_new_decisions(counter.store) for _ in range(2)] == [3, 0]
    found = trends(counter.store, ["till"], 24, timedelta(hours=1))
    assert (found["till"].total.captures, found[FLEET].total.captures) == (2, 3)
    assert found["till"].total.recaptures == {"blank": 0.5}


def test_a_station_gone_silent_raises_one_alert_until_it_is_back(counter):
    with counter.store.write() as work:
        work.sql.execute(
            update(RegisteredStation).values(last_seen_at=work.now - timedelta(hours=25))
        )
    for _ in range(2):
        watch_for_silence(counter.store)
    assert [alert.station for alert in alerts_for(counter.store, "station_silent")] == ["till"]
    counter.verify("a", slips.BLANK)
    count_new_decisions(counter.store)
    watch_for_silence(counter.store)
    assert alerts_for(counter.store, "station_silent") == []


def test_a_queue_that_does_not_drain_raises_an_alert_until_it_does(servers, new_store):
    store = new_store(amqp_url=servers.everything("sqlite")["amqp_url"])
    broker, queue = Broker.of(store.settings), QUEUES["verifier"]
    declare_queues(broker)
    with broker.connect() as link:
        watch = QueueWatch(link)
        for _ in range(SLOW_SECONDS):
            assert alerts_for(store, "queue_growing") == []
            link.publish_now(Send(queue, b"waiting"))
            watch.poll(store)
        assert queue in alerts_for(store, "queue_growing")[0].detail
        link.call(link.channel.queue_purge, queue)
        watch.poll(store)
    assert alerts_for(store, "queue_growing") == []


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_what_a_slow_worker_has_fetched_is_counted_and_raises_an_alert(
    servers, new_store, monkeypatch
):
    def look():
        watch.poll(store)
        depth = REGISTRY.get_sample_value("inkgate_queue_depth", {"queue": queue})
        return depth, len(alerts_for(store, "queue_growing"))

    monkeypatch.setattr(queues, "SLOW_SECONDS", 1)
    store = new_store(amqp_url=servers.everything("sqlite")["amqp_url"])
    broker, queue, unstuck = Broker.of(store.settings), QUEUES["verifier"], threading.Event()
    declare_queues(broker)
    duties = Duties(lambda _: unstuck.wait() and [], store.vault.wire_keys, print)
    worker = Worker(Service.VERIFIER, broker, duties, Vitals(Service.VERIFIER, store.check))
    threading.Thread(target=worker.run, daemon=True).start()
    with broker.connect() as link:
        try:
            watch = QueueWatch(link)
            for _ in range(30):
                link.publish_now(Send(queue, b"waiting"))
            eventually(lambda: not link.depth(queue))
            eventually(lambda: look() == (30, 1))
            assert REGISTRY.get_sample_value("inkgate_queue_oldest_seconds", {"queue": queue}) >= 1
            unstuck.set()
            eventually(lambda: look() == (0, 0))
        finally:
            worker.stopping.set()


def test_the_exchange_hears_of_an_alert_and_of_its_end(deployment):
    with deployment.broker.connect() as link, deployment.local() as station:
        queue, station.acting_for = slips.new_name("host"), deployment.new_station().account
        link.listen(queue)
        link.call(link.channel.queue_bind, queue, ALERTS, "blank")
        station.verify("a", slips.BLANK)

        def heard():
            while (alert := msgpack.unpackb(link.receive(30).body))[
                "station"
            ] != station.acting_for:
                pass
            return alert

        raised = heard()
        resolve(deployment.store, ADMIN, raised["id"])
        assert (raised["state"], heard()["state"]) == ("open", "resolved")


def test_a_notice_that_the_broker_refused_is_sent_again(lone_deployment):
    with lone_deployment.broker.connect() as link, lone_deployment.local() as station:
        queue, station.acting_for = slips.new_name("host"), lone_deployment.new_station().account
        one_at_most = {"x-max-length": 1, "x-overflow": "reject-publish"}
        link.call(link.channel.queue_declare, queue, exclusive=True, arguments=one_at_most)
        link.publish_now(Send(queue, msgpack.packb({"station": None})))
        link.call(link.channel.queue_bind, queue, ALERTS, "blank")
        station.verify(slips.new_name(), slips.BLANK)
        # The worker was refused, and then the monitor.
        eventually(lambda: "notice_refused" in lone_deployment.logs())
        link.consume(queue)
        while msgpack.unpackb(link.receive(30).body)["station"] != station.acting_for:
            pass


def test_the_webhook_is_tried_again_until_it_takes_the_alert(counter):
    counter.verify("a", slips.BLANK)
    with receiving(refusals=1) as receiver:
        eventually(lambda: call_webhook(counter.store, receiver.webhook) or receiver.taken)
        call_webhook(counter.store, receiver.webhook)
    assert [(alert["reason"], alert["station"]) for alert in receiver.taken] == [("blank", "till")]
    assert len(receiver.ids) == 2
