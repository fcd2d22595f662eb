"""Learns the signatures that are due. Templates are built outside any transaction."""

import time
from dataclasses import dataclass
from datetime import timedelta

import structlog
from sqlalchemy import select, update

from inkgate.errors import Conflict, Contended, Outage
from inkgate.rules import learning
from inkgate.runtime.worker import Flag
from inkgate.signature import Profile, compare
from inkgate.store.computing import computed, restartable
from inkgate.store.decisions import lock_with_subject
from inkgate.store.learning import Lesson, Revision, learn, load_lesson, whole_visit
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, Subject
from inkgate.store.templates import load_model
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Attestation, Origin, Risk, Service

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
        """Returns how many candidates were settled, one way or the other."""
        settled = 0
        for decision_id in self._due():
            if stopping and stopping.is_set():
                break
            try:
                self._settle(decision_id)
                settled += 1
            except (Conflict, Contended):
                continue
            except Outage:
                raise
            except Exception:
                # One bad row must not stand in front of the rest for ever.
                log.exception("not_learned", decision=decision_id)
                with self.store.write() as work:
                    spoilt = update(Decision).filter_by(id=decision_id)
                    work.connection.execute(spoilt.values(candidate=None))
        return settled

    def _due(self) -> list[str]:
        oldest = select(Decision.id).order_by(Decision.at).limit(_BATCH)
        with self.store.read() as work:
            # Once learning is off, those that were waiting are let go at once.
            cutoff = work.now - (self.store.settings.learning_wait or timedelta(0))
            vouched = oldest.filter_by(candidate=Origin.VOUCHED)
            undisputed = oldest.filter_by(candidate=Origin.LEARNED).where(Decision.at <= cutoff)
            return [*work.sql.scalars(vouched), *work.sql.scalars(undisputed)]

    @restartable
    def _settle(self, decision_id: str) -> None:
        with self.store.write() as work:
            capture = work.sql.get_one(Decision, decision_id)
            subject = lock_with_subject(work, capture)
            lesson = self._lesson(work, subject, capture) if subject else None
            capture.candidate = None
            if subject and lesson:
                model = load_model(work, subject, self.profile.matcher)
                if revision := computed(_revision, lesson, model, self.profile):
                    learn(work, subject, capture, revision, Service.ENROLMENT_MODEL)

    def _lesson(self, work: Work, subject: Subject, capture: Decision) -> Lesson | None:
        # A look may have come after its visit was disputed.
        disputed = any(
            each.attestation is Attestation.DISPUTED for each in whole_visit(work, capture)
        )
        if capture.candidate is None or disputed:
            return None
        if capture.candidate is Origin.LEARNED:
            last_added_at = max(each.at for each in references_of(work, subject.id))
            wanted = learning.is_wanted(subject.references, last_added_at, work.now)
            if self.store.settings.learning_wait is None or not wanted:
                return None
        return load_lesson(work, subject, capture, capture.candidate)


def _revision(lesson: Lesson, model: bytes, profile: Profile) -> Revision | None:
    """If it fits today's references: one that helped it to qualify may have been disputed since."""
    if lesson.same is None:
        found = compare(profile.matcher, model, lesson.ink)
        tier = profile.tier(len(lesson.present), found.allowance)
        vouched = lesson.origin is Origin.VOUCHED
        bar = tier.policies[Risk.LOW].reject if vouched else tier.learn_from
        if found.score < bar or found.replay:
            return None
    return lesson.revision()
