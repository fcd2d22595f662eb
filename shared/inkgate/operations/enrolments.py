"""Opening, watching, finishing and cancelling enrolments."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.stations import active_station
from inkgate.operations.subjects import existing_subject
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.store import alerts
from inkgate.store.subjects import abandon_enrolment, close_enrolment, lock_or_add, samples_of
from inkgate.store.tables import Enrolment
from inkgate.store.work import Store, Work
from inkgate.vocabulary import DEFAULT_REFERENCES, MAX_REFERENCES, MIN_REFERENCES, Concern, Purpose


class EnrolmentView(BaseModel):
    subject: str
    station: str
    have: int
    need: int
    expires_at: datetime


def open_enrolment(
    store: Store,
    actor: Actor,
    subject_id: str,
    station: str,
    samples: int = DEFAULT_REFERENCES,
    replace: bool = False,
) -> EnrolmentView:
    """Starts afresh if one is open. A template being replaced serves until the new one is made."""
    checked("subject", IDENTIFIER, subject_id)
    if not MIN_REFERENCES <= samples <= MAX_REFERENCES:
        raise Refusal(
            f"An enrolment takes {MIN_REFERENCES} to {MAX_REFERENCES} samples, not {samples}.",
            "bad_sample_count",
        )
    with store.write() as work:
        active_station(work, actor, station)
        subject = lock_or_add(work, subject_id)
        if subject.template_id and not replace:
            raise Refusal(
                f"{subject_id} is enrolled already. To enrol again, ask to replace it.",
                "already_enrolled",
            )
        close_enrolment(work, subject_id)
        expires_at = work.now + timedelta(minutes=store.settings.enrolment_minutes)
        enrolment = Enrolment(
            subject=subject_id, station=station, need=samples, expires_at=expires_at
        )
        work.sql.add(enrolment)
        work.cache.end_recaptures(subject_id, Purpose.ENROL)
        action = "opened a re-enrolment" if subject.template_id else "opened an enrolment"
        work.audit(actor.name, action, subject_id, f"{samples} samples at {station}")
        return _view(work, enrolment)


def enrolment_of(store: Store, subject_id: str) -> EnrolmentView | None:
    with store.read() as work:
        enrolment = work.sql.get(Enrolment, checked("subject", IDENTIFIER, subject_id))
        return _view(work, enrolment) if enrolment and enrolment.expires_at > work.now else None


def cancel_enrolment(store: Store, actor: Actor, subject_id: str) -> None:
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        _open_one(work, subject_id)
        abandon_enrolment(work, subject)
        work.audit(actor.name, "cancelled an enrolment", subject_id)


def finish_or_cancel(store: Store, actor: Actor, subject_id: str) -> int:
    """With no signer to ask, builds a low-assurance template from the samples so far.

    Returns how many it used. With too few, it cancels the enrolment and says so.
    """
    # The other operations here need no engine, and commands should not wait for its import.
    from inkgate.signature import sift
    from inkgate.store.templates import complete_enrolment, inks

    with store.write() as work:
        subject = existing_subject(work, subject_id)
        enrolment = _open_one(work, subject_id)
        station = active_station(work, actor, enrolment.station)
        taken = samples_of(work, subject_id)
        samples, _ = sift(taken, inks(work, subject, taken))
        if len(samples) >= MIN_REFERENCES:
            complete_enrolment(work, subject, enrolment, samples, actor.name)
            alerts.raise_event(work, Concern.LOW_ASSURANCE, station.site, station.name, subject_id)
            return len(samples)
    cancel_enrolment(store, actor, subject_id)
    raise Refusal(
        f"An enrolment needs {MIN_REFERENCES} usable samples that agree, and had {len(samples)}.",
        "too_few_samples",
    )


def _open_one(work: Work, subject_id: str) -> Enrolment:
    enrolment = work.sql.get(Enrolment, subject_id)
    if enrolment is None:
        raise NotFound(f"No enrolment is open for {subject_id}.")
    return enrolment


def _view(work: Work, enrolment: Enrolment) -> EnrolmentView:
    return EnrolmentView(
        subject=enrolment.subject,
        station=enrolment.station,
        have=len(samples_of(work, enrolment.subject)),
        need=enrolment.need,
        expires_at=enrolment.expires_at,
    )
