"""Keeps the engine's long work out of transactions, where it would hold up other writers.

Read without the lock, compute, and check the subject's version once the lock is held.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from sqlalchemy.exc import NoResultFound

from inkgate.store.database import Access
from inkgate.store.tables import Subject
from inkgate.store.work import Store, Work
from inkgate.templates.building import build, needs_building

T = TypeVar("T")

# Reads what it needs of a subject, and computes. It writes nothing.
Computation = Callable[[Work, Subject], T]


def ahead(store: Store, subject_id: str, job: Computation[T]) -> Computation[T]:
    """Does the job now, and returns a job that gives its result to whoever holds the lock.

    If the subject has changed by then, which is rare, the work is done again there.
    """
    for _ in ("as it is", "once its template is built"):
        # A template that is replaced during the read is not found.
        with suppress(NoResultFound), store.begin(Access.LONG_READ) as work:
            subject = work.find_subject(subject_id)
            if subject is None or not work.can_open(subject):
                break
            if not needs_building(subject):
                return partial(_unless_changed, subject.version, job(work, subject), job)
        build(store, subject_id)
    return job


def _unless_changed(
    version: object, result: T, job: Computation[T], work: Work, subject: Subject
) -> T:
    return result if subject.version == version else job(work, subject)
