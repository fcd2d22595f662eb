"""Learns from the visits that are due."""

import time
from dataclasses import dataclass
from datetime import timedelta

import structlog
from sqlalchemy import select, update

from inkgate.errors import Conflict, Contended, Outage
from inkgate.runtime.worker import Flag
from inkgate.signature import Profile
from inkgate.store.tables import StoredVisit
from inkgate.store.work import Store
from inkgate.templates.learning import learn
from inkgate.vocabulary import Origin, Service

_EVERY_SECONDS = 1
_BATCH = 10  # so that a vouched visit never waits long behind the others

log = structlog.get_logger()


@dataclass(frozen=True)
class Learner:
    store: Store
    profile: Profile

    def run(self, stopping: Flag) -> None:
        while not stopping.is_set():
            time.sleep(_EVERY_SECONDS)
            try:
                while self.learn_some(stopping) and not stopping.is_set():
                    pass
            except Outage as outage:
                log.warning("learning_waits", cause=str(outage))
            except Exception:
                log.exception("learning_crashed")

    def learn_some(self, stopping: Flag | None = None) -> int:
        """Learns from a batch of visits, and returns how many no longer wait."""
        settled = 0
        for visit_id in self._due():
            if stopping and stopping.is_set():
                break
            try:
                learn(self.store, self.profile, visit_id, Service.ENROLMENT_MODEL)
                settled += 1
            except (Conflict, Contended):
                continue
            except Outage:
                raise
            except Exception:
                # One bad row must not stand in front of the rest for ever.
                log.exception("not_learned", visit=visit_id)
                with self.store.write() as work:
                    spoilt = update(StoredVisit).filter_by(id=visit_id)
                    work.connection.execute(spoilt.values(to_learn=None))
        return settled

    def _due(self) -> list[str]:
        oldest = select(StoredVisit.id).order_by(StoredVisit.at).limit(_BATCH)
        spoken_for = oldest.where(StoredVisit.to_learn.in_([Origin.VOUCHED, Origin.CONFIRMED]))
        with self.store.read() as work:
            # Once learning is off, those that were waiting are let go at once.
            cutoff = work.now - (self.store.settings.learning_wait or timedelta(0))
            undisputed = oldest.filter_by(to_learn=Origin.LEARNED).where(StoredVisit.at <= cutoff)
            return [*work.sql.scalars(spoken_for), *work.sql.scalars(undisputed)]
