"""Runs each of the monitor's duties in its own thread, so that a stuck one delays no other."""

import threading
import time
from collections.abc import Callable
from functools import partial

import structlog
from pydantic import SecretStr

from inkgate.errors import Refusal
from inkgate.monitor.backlogs import measure_backlogs
from inkgate.monitor.broker import SWEEP_EVERY_SECONDS, poll_for_alarm, sweep
from inkgate.monitor.events import keep_publishing, post_events
from inkgate.monitor.expiry import delete_expired
from inkgate.monitor.notices import announce_changes, call_webhook
from inkgate.monitor.outages import CacheWatch, OutageWatch
from inkgate.monitor.queues import QueueWatch
from inkgate.monitor.receiver import keep_or_drop_events, note_receiver
from inkgate.monitor.sites import tally_sites
from inkgate.monitor.stations import count_new_decisions, watch_for_silence
from inkgate.monitor.tallies import BATCH
from inkgate.monitor.webhook import Webhook
from inkgate.runtime.broker import Broker
from inkgate.store.work import Store

log = structlog.get_logger()


class Monitor:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._outages = OutageWatch()

    def start(self) -> None:
        self._every(1, self._count)
        self._every(1, self._watch_broker)
        self._every(1, self._listen_for_alarms)
        self._every(1, self._listen_for_workers)
        self._every(1, partial(self._outages.poll, self._store))
        self._every(10, partial(tally_sites, self._store))
        self._every(SWEEP_EVERY_SECONDS, partial(sweep, Broker.of(self._store.settings)))
        self._every(2, partial(CacheWatch().poll, self._store))
        self._every(10, partial(watch_for_silence, self._store))
        self._every(10, partial(delete_expired, self._store))
        self._every(5, partial(measure_backlogs, self._store))
        self._every(1, partial(keep_publishing, self._store))
        self._every(1, self._tend_events)
        settings = self._store.settings
        if isinstance(settings.events_url, SecretStr):
            events = Webhook(settings.events_url, settings)
            self._every(0.5, partial(post_events, self._store, events))
        if settings.webhook_url:
            alerts = Webhook(settings.webhook_url, settings)
            self._every(1, partial(call_webhook, self._store, alerts))

    def _tend_events(self) -> None:
        note_receiver(self._store)
        while True:
            keep_or_drop_events(self._store)
            time.sleep(5)

    def _count(self) -> None:
        while count_new_decisions(self._store) == BATCH:
            pass

    def _watch_broker(self) -> None:
        with Broker.of(self._store.settings).connect() as link:
            queues = QueueWatch(link)
            while True:
                link.wait(lambda: False, 1)
                queues.poll(self._store)
                announce_changes(self._store, link)

    def _listen_for_alarms(self) -> None:
        with Broker.of(self._store.settings).connect() as link:
            while True:
                poll_for_alarm(self._store, link)

    def _listen_for_workers(self) -> None:
        with Broker.of(self._store.settings).connect() as link:
            while True:
                self._outages.listen(link)
                link.wait(lambda: False, 1)

    def _every(self, seconds: float, duty: Callable[[], None]) -> None:
        def repeat() -> None:
            while True:
                time.sleep(seconds)
                try:
                    duty()
                except Refusal as outage:
                    log.warning("monitor_waiting", cause=str(outage))
                except Exception:
                    log.exception("monitor_crashed")

        threading.Thread(target=repeat, daemon=True).start()
