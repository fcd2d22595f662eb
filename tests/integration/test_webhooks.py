"""Receivers that are in trouble, missing from the settings, or under a bank's own authority."""

import ssl
from datetime import timedelta
from email.utils import formatdate
from time import time

import pytest
from pydantic import SecretStr
from sqlalchemy import func, select, update
from structlog.testing import capture_logs

from inkgate.local.certificates import Authority
from inkgate.monitor import webhook as webhooks
from inkgate.monitor.events import post_events
from inkgate.monitor.receiver import keep_or_drop_events, note_receiver
from inkgate.monitor.tallies import tally_new_decisions
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.runtime.settings import Settings
from inkgate.store.tables import Event
from inkgate.store.work import Store
from support import slips
from support.counter import ADMIN
from support.hosts import receiving

URL = SecretStr("http://127.0.0.1:1")


def add_events(counter, count=1):
    """As they stand once the exchange has had them."""
    for _ in range(count):
        counter.verify(slips.new_name(), b"not a picture")
    tally_new_decisions(counter.store)
    change_events(counter.store, announce_at=None)


def change_events(store, **values):
    with store.write() as work:
        work.sql.execute(update(Event).values(**values))


def after_a_start(counter, url):
    """How many events are left, and the details of the alerts about them."""
    store = Store(counter.store.settings.model_copy(update={"events_url": url}))
    note_receiver(store)
    keep_or_drop_events(store)
    alerts = [each.detail for each in list_alerts(store, ADMIN) if each.reason == "events_waiting"]
    (left,) = store.row(select(func.count(Event.id)))
    store.engine.dispose()
    return left, alerts


def test_events_wait_for_a_receiver_that_a_start_left_out_until_it_is_given_up(counter):
    add_events(counter)
    assert after_a_start(counter, None) == (0, [])
    assert after_a_start(counter, URL) == (0, [])
    for waiting in (1, 2):
        add_events(counter)
        left, (alert,) = after_a_start(counter, None)
        assert (left, "no longer set" in alert) == (waiting, True)
    assert after_a_start(counter, URL) == (2, [])
    with receiving() as receiver:
        post_events(counter.store, receiver.webhook)
    assert len(receiver.taken) == 2

    add_events(counter)
    change_events(counter.store, at=counter.latest().at - timedelta(minutes=11))
    left, (alert,) = after_a_start(counter, URL)
    assert (left, "10 minutes" in alert) == (1, True)
    assert after_a_start(counter, Settings(events_url="off").events_url) == (0, [])
    add_events(counter)
    assert after_a_start(counter, None) == (0, [])


def test_events_that_an_earlier_version_tried_to_post_wait_too(counter):
    add_events(counter)
    with receiving(refusals=1) as receiver:
        post_events(counter.store, receiver.webhook)
    left, alerts = after_a_start(counter, None)
    assert (left, len(alerts)) == (1, 1)


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0
        time = staticmethod(time)

        def monotonic(self):
            return self.now

    monkeypatch.setattr(webhooks, "time", Clock())
    return webhooks.time


@pytest.mark.parametrize(
    ("status", "retry_after", "silent", "heard"),
    [
        (429, lambda: "600", 599, 601),
        (503, lambda: formatdate(time() + 600, usegmt=True), 500, 601),
        (429, lambda: "9" * 400, 3599, 3601),
        (502, lambda: "soon", 0.4, 1.1),
        (410, lambda: "", 1e9, None),
    ],
)
def test_a_receiver_in_trouble_is_left_alone(clock, status, retry_after, silent, heard):
    with receiving(refusals=1) as receiver:
        receiver.refusal, receiver.headers = status, {"Retry-After": retry_after()}
        webhook = receiver.webhook
        assert not webhook.post("first", {})
        clock.now = silent
        assert (webhook.post("second", {}), receiver.ids) == (False, ["first"])
        if heard:
            clock.now = heard
            assert webhook.post("third", {})


def test_one_refused_message_pauses_nothing_but_many_in_a_row_do(clock):
    with receiving(refusals=99) as receiver:
        webhook = receiver.webhook
        for number in range(30):
            webhook.post(str(number), {})
    assert len(receiver.ids) == webhooks.REFUSALS_BEFORE_A_PAUSE


def test_after_a_pause_one_event_tries_the_receiver_before_the_rest(counter, clock):
    def posts_at(second):
        clock.now, before = second, len(receiver.ids)
        change_events(counter.store, webhook_due_at=Event.at)
        post_events(counter.store, webhook)
        return len(receiver.ids) - before

    add_events(counter, 40)
    with receiving(refusals=99) as receiver:
        receiver.refusal, receiver.headers = 429, {"Retry-After": "600"}
        webhook = receiver.webhook
        assert 1 <= posts_at(0) <= 16
        assert [posts_at(second) for second in (68, 601, 700)] == [0, 1, 0]
        receiver.refusals = 0
        assert posts_at(1300) == 40
    assert len(receiver.taken) == 40


def test_a_banks_own_authority_is_trusted_and_the_log_says_when_it_is_not(tmp_path, monkeypatch):
    authority, tls = Authority(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue(tmp_path, ["127.0.0.1"])
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    (own := tmp_path / "bank.pem").write_text(authority.certificate)
    with receiving(tls=tls) as receiver:
        receiver.url += "/a-secret"
        with capture_logs() as logs:
            assert not receiver.webhook.post("untrusted", {})
        assert ("CERTIFICATE_VERIFY_FAILED" in str(logs), "a-secret" in str(logs)) == (True, False)
        assert receiver.webhook_with(webhook_ca_file=own).post("named", {})
        assert receiver.webhook_with(ca_file=own).post("the servers'", {})
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        assert receiver.webhook.post("the system's", {})


def test_the_settings_can_name_a_proxy():
    with receiving() as receiver, receiving() as proxy:
        proxy.secret = receiver.secret
        assert receiver.webhook_with(webhook_proxy_url=proxy.url).post("by proxy", {})
    assert (receiver.ids, proxy.ids) == ([], ["by proxy"])
