"""Load from several stations while servers and workers are killed, then an audit of the record."""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from sqlalchemy import func, select

from inkgate.errors import Outage
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Reply
from inkgate.protocol.topology import CAPTURES, QUEUES, Send, reply_queue
from inkgate.station import Outcome, Purpose, Station
from inkgate.store.tables import Decision, Subject
from support import raw, slips
from support.counter import ADMIN
from support.servers import eventually

LONG_RUN = int(os.environ.get("INKGATE_TEST_FAULT_CAPTURES", 0))
SLOW = pytest.mark.skipif(not LONG_RUN, reason="It is too slow for every run. Run `make faults`.")

STATIONS = 3
FORGERIES = 5
# Past every limit on waiting: PostgreSQL's, SQLite's, and three of a worker's heartbeats.
LONG_FREEZE_SECONDS = 20


def through_outages(action):
    deadline = time.monotonic() + 120
    while True:
        try:
            return action()
        except Outage:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class Forger:
    """Never resends a capture once it is confirmed, so nothing hides one that the stack loses."""

    def __init__(self, broker):
        self.broker, self.link = broker, None
        self.confirmed, self.replies = [], []

    def send(self, subject, number):
        capture_id = f"{self.broker.account} {len(self.confirmed)}"
        body = raw.capture(subject, slips.stranger(number))
        # As a station must when a confirm is lost on its way.
        for _ in range(1 + (len(self.confirmed) % 3 == 0)):
            through_outages(lambda: self._publish(capture_id, body))
        self.confirmed.append(capture_id)

    def _publish(self, capture_id, body):
        try:
            if self.link is None:
                self.link = self.broker.connect()
                self.queue = reply_queue(self.broker.account, slips.new_name("")[1:])
                self.link.listen(self.queue)
            send = Send("", body, CAPTURES, capture_id, self.queue, self.broker.account)
            if not self.link.publish_now(send):
                raise Outage("busy")
        except Outage:
            self.close()
            raise
        while self.link.inbox:
            self.replies.append(decode(self.link.inbox.popleft().body, Reply))

    def close(self):
        if self.link:
            self.link.close()
            self.link = None


class Flooder(Forger):
    """Sends bursts, past both its share and its limit. It may be told `busy`, or nothing."""

    def burst(self, count):
        self.send("nobody", 0)
        body, account = raw.capture("nobody", slips.BLANK), self.broker.account
        try:
            for _ in range(count):
                capture_id = f"{account} {slips.new_name('flood')}"
                send = Send("", body, CAPTURES, capture_id, self.queue, account)
                self.link.publish(send, partial(self._note, capture_id))
            self.link.drain(10)
        except Outage:
            self.close()

    def _note(self, capture_id, taken):
        if taken:
            self.confirmed.append(capture_id)


class FaultRun:
    def __init__(self, deployment):
        self.deployment, self.store = deployment, deployment.store
        self.customers = [deployment.new_station(unlimited=True) for _ in range(STATIONS)]
        self.forgers = [Forger(deployment.new_station(unlimited=True)) for _ in range(STATIONS)]
        self.flooder, self.long_freezes = Flooder(deployment.new_station()), 0
        self.answers, self.subjects, self.kills = {}, [], Counter()
        self._enough = threading.Event()
        self._targets = []

    @property
    def sent(self):
        return len(self.answers) + sum(len(forger.confirmed) for forger in self.forgers)

    def run(self, victims, captures, restart=True):
        """Kills each victim in turn, round after round, until that many captures were sent.

        A long run also has a flood, and two rounds of long freezes: one ends in a thaw, and the
        other in a kill.
        """
        # The short run needs only enough answers between kills to show that service is back.
        stride = max(1, captures // 2500) * (3 if captures else 1)
        with ThreadPoolExecutor(2 * STATIONS + 1) as threads:
            loads = [threads.submit(self._serve_customers, broker) for broker in self.customers]
            loads += [threads.submit(self._forge, forger) for forger in self.forgers]
            long_rounds = ["thaw", "kill"] if captures else []
            if captures:
                loads.append(threads.submit(self._flood))
            try:
                while long_rounds or not self.kills or self.sent < captures:
                    ending = long_rounds.pop(0) if long_rounds else None
                    for name, victim in victims:
                        if not ending and self.kills[name] and self.sent >= captures:
                            break
                        self._await_progress(loads, stride)
                        # Frozen first, as a machine hangs before it dies, so that work is surely
                        # in its hands.
                        victim.freeze()
                        time.sleep(LONG_FREEZE_SECONDS if ending else 1)
                        self.long_freezes += bool(ending)
                        if ending == "thaw":
                            victim.thaw()
                        else:
                            self._kill(name, victim, restart)
                self._await_progress(loads)
            finally:
                self._enough.set()
            for load in loads:
                load.result()

    def faults(self, patience=60):
        """What the record shows to have gone wrong, by kind."""
        confirmed = [(each.broker.account, id_) for each in self.forgers for id_ in each.confirmed]
        expected = [*self.answers, *confirmed]
        # On a slow machine the backlog outlasts any fixed wait, so wait while the record grows.
        before = None
        while before != (before := self._count()):
            with suppress(AssertionError):
                eventually(
                    lambda: set(expected) <= set(self._recorded()) and self._drained(), patience
                )
                break
        recorded = self._recorded()
        with self.store.read() as work:
            subjects = [work.sql.get_one(Subject, subject) for subject in self.subjects]
        replies = [reply for forger in self.forgers for reply in forger.replies]
        busy = {reply.capture_id for reply in replies if reply.outcome is Outcome.BUSY}
        decisions = [decision for group in recorded.values() for decision in group]
        rejections = Counter(each.subject for each in decisions if each.outcome is Outcome.REJECTED)
        progress = Counter((each.subject, each.have) for each in decisions if each.have)
        return +Counter(
            lost=sum(key not in recorded and key[1] not in busy for key in expected),
            turned_away=len(busy),
            decided_twice=sum(len(group) > 1 for group in recorded.values()),
            told_otherwise=sum(
                recorded[key][0].outcome is not reply.outcome
                for key, reply in self.answers.items()
                if key in recorded
            ),
            enrolment_lost=sum(subject.references != 5 for subject in subjects),
            sample_miscounted=sum(
                progress[subject.id, have] != 1 for subject in subjects for have in range(1, 6)
            ),
            lock_passed=sum(rejections[each.id] > 3 or each.failures > 3 for each in subjects),
            misdelivered=sum(
                not reply.capture_id.startswith(f"{forger.broker.account} ")
                for forger in [*self.forgers, self.flooder]
                for reply in forger.replies
            ),
        )

    def summary(self):
        with self.store.read() as work:
            locked = sum(work.sql.get_one(Subject, subject).locked for subject in self.subjects)
        return (
            f"{self.sent} captures from {2 * STATIONS} stations, {len(self.subjects)} enrolments, "
            f"{locked} locks, {self.kills.total()} kills ({dict(self.kills)}), "
            f"{self.long_freezes} long freezes, {len(self.flooder.confirmed)} more from a flooder"
        )

    def _serve_customers(self, broker):
        with Station(broker, timeout=180) as station:
            while not self._enough.is_set():
                subject = slips.new_name()
                through_outages(partial(open_enrolment, self.store, ADMIN, subject, broker.account))
                for number in range(7):
                    purpose = Purpose.ENROL if number < 5 else Purpose.VERIFY
                    self._ask(station, broker.account, purpose, subject, slips.genuine(number))
                self.subjects.append(subject)
                self._targets += [(subject, number) for number in range(FORGERIES)]

    def _ask(self, station, name, purpose, subject, slip):
        capture_id = slips.new_name("capture")
        while (
            reply := station.submit(purpose, subject, slip, capture_id=capture_id)
        ).outcome is Outcome.BUSY:
            time.sleep(0.1)
        self.answers[name, capture_id] = reply

    def _forge(self, forger):
        """All forgers draw on one list, so one subject's tries come from several at once."""
        while self._targets or not self._enough.is_set():
            try:
                target = self._targets.pop(0)
            except IndexError:
                # Keeps captures in flight while customers wait for a server to return.
                target = "nobody", 0
                time.sleep(0.3)
            forger.send(*target)
        forger.close()

    def _flood(self):
        while not self._enough.wait(15):
            self.flooder.burst(1200)
        self.flooder.close()

    def _await_progress(self, loads, stride=1):
        enough = len(self.answers) + stride * random.randint(8, 18)
        eventually(lambda: len(self.answers) >= enough or any(load.done() for load in loads), 180)
        for load in loads:
            if load.done():
                load.result()

    def _kill(self, name, victim, restart):
        victim.kill()
        self.kills[name] += 1
        if restart:
            time.sleep(random.uniform(0.3, 1))
            victim.start()

    def _recorded(self):
        senders = [each.broker for each in [*self.forgers, self.flooder]]
        stations = [each.account for each in self.customers + senders]
        recorded = {}
        with self.store.read() as work:
            for decision in work.sql.scalars(
                select(Decision).where(Decision.station.in_(stations))
            ):
                recorded.setdefault((decision.station, decision.capture_id), []).append(decision)
        return recorded

    def _drained(self):
        """Workers fetch far ahead, so empty queues are not enough: the record must stand still."""
        with self.deployment.broker.connect() as link:
            if any(link.depth(queue) for queue in QUEUES.values()):
                return False
        before = self._count()
        time.sleep(1)
        return self._count() == before

    def _count(self):
        return self.store.row(select(func.count()).select_from(Decision))[0]
