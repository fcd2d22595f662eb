"""The one place where a service's parts are put together."""

import gc
import signal
import threading
import time

import structlog

from inkgate.enrolment_model.handler import EnrolmentModel
from inkgate.enrolment_model.learner import Learner
from inkgate.errors import Outage
from inkgate.operations.records.thresholds import audit_thresholds
from inkgate.operations.upkeep.setup import set_up
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import AlertNotice
from inkgate.protocol.topology import Send
from inkgate.quality_gate.handler import QualityGate
from inkgate.runtime.backoff import backoff
from inkgate.runtime.broker import Broker
from inkgate.runtime.logs import log_as_json
from inkgate.runtime.process import tune_process
from inkgate.runtime.profile import load_profile
from inkgate.runtime.settings import Settings
from inkgate.runtime.vitals import Vitals
from inkgate.runtime.worker import Duties, Handler, Worker
from inkgate.scanner_ingest.handler import ScannerIngest
from inkgate.signature import Profile
from inkgate.store.alerts import retry_notice_later
from inkgate.store.vault import WrongKey
from inkgate.store.work import Store
from inkgate.verifier.handler import Verifier
from inkgate.vocabulary import Service

_JUDGING = (Service.QUALITY_GATE, Service.VERIFIER)


def run_service(service: Service, settings: Settings) -> None:
    log_as_json(service, settings.log_level)
    tune_process()
    profile, broker = load_profile(settings), Broker.of(settings)
    settings.url("redis_url")
    store = _set_up_when_servers_answer(settings, service, profile)
    # A full collection of all that was just imported would stall some capture for 50 ms.
    gc.collect()
    gc.freeze()
    if service is Service.CONSOLE:
        # Workers should not carry the web stack.
        from inkgate.console.server import serve_console

        serve_console(store, profile)
        return
    vitals = Vitals(service, store.check)
    vitals.serve(settings.host, settings.metrics_port)
    worker = Worker(service, broker, _duties(service, store, profile, broker), vitals)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: worker.stopping.set())
    learner = None
    if service is Service.ENROLMENT_MODEL:
        run = Learner(store, profile).run
        learner = threading.Thread(target=run, args=[worker.stopping], daemon=True)
        learner.start()
    worker.run()
    if learner:
        learner.join(5)  # as for the worker's threads: one inside OpenCV would abort the process


def _duties(service: Service, store: Store, profile: Profile, broker: Broker) -> Duties:
    def on_refused(refused: Send) -> None:
        with store.write() as work:
            retry_notice_later(work, decode(refused.body, AlertNotice).id)

    if service is Service.SCANNER_INGEST:
        ingest = ScannerIngest(store, broker.account)
        # While one station's file takes seconds to read, the second thread serves the others.
        return Duties(ingest, store.vault.wire_keys, on_refused, ingest.turn_away, threads=2)
    handlers: dict[Service, Handler] = {
        Service.QUALITY_GATE: QualityGate(store, profile),
        Service.ENROLMENT_MODEL: EnrolmentModel(store, profile),
        Service.VERIFIER: Verifier(store, profile),
    }
    return Duties(handlers[service], store.vault.wire_keys, on_refused)


def _set_up_when_servers_answer(settings: Settings, service: Service, profile: Profile) -> Store:
    pauses = backoff()
    while True:
        try:
            store = set_up(settings)
            if service in _JUDGING:
                audit_thresholds(store, service, profile)
            return store
        except WrongKey:
            raise
        except Outage as outage:
            structlog.get_logger().warning("waiting_to_start", cause=str(outage))
            time.sleep(next(pauses))
