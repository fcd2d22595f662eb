"""Opening, watching, finishing and cancelling enrolments."""

from datetime import datetime, timedelta
from functools import partial

from pydantic import BaseModel

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.replacements import may_replace, needs_approval
from inkgate.operations.fleet.stations import active_station
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.rules import enrolments
from inkgate.rules.enrolments import Enrolment
from inkgate.store import alerts
from inkgate.store.subjects import (
    abandon_enrolment,
    close_enrolment,
    existing_subject,
    load_enrolment,
    lock_or_add,
    samples_of,
)
from inkgate.store.tables import RegisteredStation, Replacement, StoredEnrolment, Subject
from inkgate.store.work import Store, Work
from inkgate.vocabulary import DEFAULT_REFERENCES, MIN_REFERENCES, Origin, Purpose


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
    operator: str | None = None,
    keep_samples: bool = False,
) -> EnrolmentView:
    """Opens an enrolment. A template that it is to replace serves until the new one is made.

    `operator` is the person who asks, where the actor is a host that speaks for one. With
    `keep_samples`, an open enrolment that has any is not started afresh.
    """
    checked("subject", IDENTIFIER, subject_id)
    life = timedelta(minutes=store.settings.enrolment_minutes)
    with store.write() as work:
        place = active_station(work, actor, station)
        subject = lock_or_add(work, subject_id)
        present = load_enrolment(work, subject_id)
        new = enrolments.begin(present, station, samples, work.now, life)
        if keep_samples and present and present.have and present.is_open(work.now):
            raise Refusal(
                f"An enrolment is open, with {present.have} of {present.need} samples. To discard "
                "them and start afresh, cancel it first.",
                "has_samples",
            )
        enrolments.check_replacing(subject_id, bool(subject.template_id), replace)
        terms = {"station": station, "site": place.site, "digest": None, "samples": samples}
        replacement = Replacement(subject=subject_id, **terms)
        if not subject.template_id or may_replace(work, actor, operator, replacement):
            return _open(work, actor, subject, present, new, place)
    raise needs_approval(subject_id)


def _open(
    work: Work,
    actor: Actor,
    subject: Subject,
    present: Enrolment | None,
    new: Enrolment,
    place: RegisteredStation,
) -> EnrolmentView:
    if present:
        close_enrolment(work, subject)
        work.audit(actor.name, "closed an enrolment", subject.id, f"{present.have} samples", place)
    work.sql.add(
        StoredEnrolment(
            subject=subject.id,
            station=new.station,
            need=new.need,
            opened_at=new.opened_at,
            expires_at=new.expires_at,
        )
    )
    work.after_commit.append(partial(work.cache.end_recaptures, subject.id, Purpose.ENROL))
    action = "opened a re-enrolment" if subject.template_id else "opened an enrolment"
    work.audit(actor.name, action, subject.id, f"{new.need} samples at {new.station}", place)
    return EnrolmentView(subject=subject.id, **vars(new))


def enrolment_of(store: Store, actor: Actor, subject_id: str) -> EnrolmentView | None:
    with store.read() as work:
        enrolment = visible_enrolment(work, actor, checked("subject", IDENTIFIER, subject_id))
        return EnrolmentView(subject=subject_id, **vars(enrolment)) if enrolment else None


def cancel_enrolment(store: Store, actor: Actor, subject_id: str) -> None:
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        place = work.sql.get(RegisteredStation, _existing(work, actor, subject_id).station)
        abandon_enrolment(work, subject)
        work.audit(actor.name, "cancelled an enrolment", subject_id, place=place)


def finish_or_cancel(store: Store, actor: Actor, subject_id: str) -> int:
    """Builds a low-assurance template from the samples so far, and returns how many it used.

    It is for when no signer is there to ask. With too few, it cancels the enrolment and refuses.
    """
    # The other operations here need no engine, and commands should not wait for its import.
    from inkgate.runtime.profile import load_profile
    from inkgate.signature import split_by_writer
    from inkgate.templates.ahead import ahead
    from inkgate.templates.building import inks
    from inkgate.templates.references import Outgoing, outgoing, replace_references

    def check(work: Work, subject: Subject) -> tuple[list[int], Outgoing]:
        taken = inks(work, subject, samples_of(work, subject_id))
        agreeing, _ = split_by_writer(range(len(taken)), taken)
        return agreeing, outgoing(profile, [taken[place] for place in agreeing], work, subject)

    profile = load_profile(store.settings)
    checks = ahead(store, checked("subject", IDENTIFIER, subject_id), check)
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        enrolment = _existing(work, actor, subject_id)
        station = active_station(work, actor, enrolment.station)
        taken = samples_of(work, subject_id)
        agreeing, old = checks(work, subject)
        samples = [taken[place] for place in agreeing]
        if len(samples) >= MIN_REFERENCES:
            for concern in replace_references(
                work, subject, samples, Origin.ENROLLED, enrolment.need, profile, old
            ):
                alerts.raise_event(work, concern, station.site, station.name, subject_id)
            work.audit(actor.name, "enrolled", subject_id, f"{len(samples)} references", station)
            return len(samples)
        abandon_enrolment(work, subject)
        work.audit(actor.name, "cancelled an enrolment", subject_id, place=station)
    raise Refusal(
        f"An enrolment needs {MIN_REFERENCES} usable samples that agree, and had {len(samples)}.",
        "too_few_samples",
    )


def visible_enrolment(work: Work, actor: Actor, subject_id: str) -> Enrolment | None:
    visible = actor.get(work, StoredEnrolment, subject_id)
    enrolment = load_enrolment(work, subject_id) if visible else None
    return enrolment if enrolment and enrolment.is_open(work.now) else None


def _existing(work: Work, actor: Actor, subject_id: str) -> Enrolment:
    if enrolment := visible_enrolment(work, actor, subject_id):
        return enrolment
    raise NotFound(f"No enrolment is open for {subject_id}.", "no_enrolment")
