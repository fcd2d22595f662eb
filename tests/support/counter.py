"""The four handlers chained in one process, on real stores and with no broker."""

import time
import uuid
from datetime import datetime, timedelta

import pika
import redis

from inkgate.enrolment_model.handler import EnrolmentModel
from inkgate.enrolment_model.learner import Learner
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.subjects.references import on_file
from inkgate.protocol.codec import decode, encode
from inkgate.protocol.messages import AlertNotice, Capture, Reply
from inkgate.protocol.topology import ALERTS, QUEUES
from inkgate.quality_gate.handler import QualityGate
from inkgate.rules.looks import Policy
from inkgate.runtime.link import Delivery
from inkgate.runtime.profile import load_profile
from inkgate.scanner_ingest.handler import ScannerIngest
from inkgate.store.tables import (
    Decision,
    KeptInk,
    RegisteredStation,
    Replacement,
    ReviewStep,
    Signature,
    StoredVisit,
    Subject,
)
from inkgate.verifier.handler import Verifier
from inkgate.vocabulary import Outcome, Purpose, Risk, Service
from support import slips

ADMIN = Actor.administrator("tester")
NEVER_SURE = Policy(accept=(1e6, 1e6), reject=-1e6)  # two looks, and then a referral


class Counter:
    def __init__(self, store):
        self.store = store
        self.published_alerts = []
        self.use(load_profile(store.settings))
        self.add_station("till")

    def use(self, profile):
        self.profile = profile
        self.handlers = {
            QUEUES[Service.SCANNER_INGEST]: ScannerIngest(self.store, "inkgate"),
            QUEUES[Service.QUALITY_GATE]: QualityGate(self.store, profile),
            QUEUES[Service.ENROLMENT_MODEL]: EnrolmentModel(self.store, profile),
            QUEUES[Service.VERIFIER]: Verifier(self.store, profile),
        }

    def use_policy(self, policy, risks=tuple(Risk)):
        self.use_tiers(policies=self.profile.tier().policies | dict.fromkeys(risks, policy))

    def use_tiers(self, **changes):
        tiers = [tier.model_copy(update=changes) for tier in self.profile.tiers]
        self.use(self.profile.model_copy(update={"tiers": tuple(tiers)}))

    def add_station(self, name, site="main", unlimited=True, **columns):
        with self.store.write() as work:
            work.sql.merge(RegisteredStation(name=name, site=site, unlimited=unlimited, **columns))

    def enrolled(self, subject=None, writer=0, samples=5):
        subject = subject or slips.new_name()
        open_enrolment(self.store, ADMIN, subject, "till", samples)
        replies = [self.enrol(subject, slips.genuine(n, writer)) for n in range(samples)]
        assert replies[-1].outcome is Outcome.ENROLLED
        return subject

    def enrol(self, subject, file, **options):
        return self.submit(Purpose.ENROL, subject, file, **options)

    def verify(self, subject, file, **options):
        return self.submit(Purpose.VERIFY, subject, file, **options)

    def submit(self, purpose, subject, file, station="till", capture_id=None, **fields):
        capture = Capture(purpose=purpose, subject=subject, file=file, **fields)
        return self.send(encode(capture), station, capture_id)

    def send(self, body, station="till", capture_id=None):
        return self.in_flight(body, station, capture_id)()

    def held(self, before, purpose, subject, file, waited=timedelta(0)):
        """A capture that waits in that service's queue, until the result is called."""
        body = encode(Capture(purpose=purpose, subject=subject, file=file))
        return self.in_flight(body, before=before, waited=waited)

    def in_flight(
        self,
        body,
        station="till",
        capture_id=None,
        before=Service.SCANNER_INGEST,
        waited=timedelta(0),
    ):
        properties = pika.BasicProperties(
            user_id=station,
            reply_to="session",
            correlation_id=capture_id or uuid.uuid4().hex,
            headers={"timestamp_in_ms": int(1000 * (time.time() - waited.total_seconds()))},
        )
        waiting = self._advance(QUEUES[Service.SCANNER_INGEST], body, properties, QUEUES[before])

        def finish():
            queue, body = self._advance(*waiting, properties)
            assert queue == f"inkgate.reply.{station}.session"
            return decode(body, Reply)

        return finish

    def _advance(self, queue, body, properties, until=None):
        while queue in self.handlers and queue != until:
            first, *alerts = self.handlers[queue](Delivery(body, properties))
            assert all(alert.exchange == ALERTS for alert in alerts)
            self.published_alerts += [decode(alert.body, AlertNotice) for alert in alerts]
            queue, body = first.routing_key, first.body
        return queue, body

    def enrol_again(self, subject, numbers, writer=0):
        open_enrolment(self.store, ADMIN, subject, "till", len(numbers), replace=True)
        replies = [self.enrol(subject, slips.genuine(n, writer)) for n in numbers]
        assert replies[-1].outcome is Outcome.ENROLLED

    def latest(self):
        return find_outcomes(self.store, ADMIN)[0]

    def alert_reasons(self):
        return {alert.reason for alert in list_alerts(self.store, ADMIN)}

    def lock(self, subject, first=0):
        for number in range(first, first + 3):
            assert self.verify(subject, slips.stranger(number)).outcome is Outcome.REJECTED

    def score_of(self, file):
        """Against the template that `enrolled` gives any subject."""
        self.verify(self.enrolled(), file)
        return self.latest().score

    def references(self, subject):
        """Their origins, once all that is due has been learned."""
        while Learner(self.store, self.profile).learn_some():
            pass
        return [each.origin for each in on_file(self.store, ADMIN, subject).references]

    def pass_time(self, **span):
        """Moves all that the record holds of subjects and visits so far into the past."""
        tables = Decision, KeptInk, ReviewStep, Signature, StoredVisit, Subject, Replacement
        with self.store.write() as work:
            for row in [row for table in tables for row in work.sql.query(table)]:
                for name, value in list(vars(row).items()):
                    if isinstance(value, datetime):
                        setattr(row, name, value - timedelta(**span))

    def flush_redis(self):
        redis.Redis.from_url(self.store.settings.url("redis_url")).flushdb()
