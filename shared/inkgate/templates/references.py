"""Changing a subject's references. Each change makes a new version of them, and a new template."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.rules import enrolments
from inkgate.rules.replays import FingerprintKind
from inkgate.signature import Ink, Profile, compare, fingerprint_of
from inkgate.store.lapses import close_visits_of
from inkgate.store.subjects import close_enrolment, drop_unneeded_references, references_of
from inkgate.store.tables import Signature, Subject
from inkgate.store.tries import reset_tries
from inkgate.store.work import Work
from inkgate.templates.building import discard_template, inks, load_model
from inkgate.templates.fingerprints import keep_fingerprints
from inkgate.vocabulary import Concern, Origin


@dataclass(frozen=True)
class Outgoing:
    """What is needed of the references that new samples replace. It can be computed ahead."""

    scores: Sequence[float] = ()  # of the samples, by the template that goes
    fingerprints: Sequence[bytes] = ()


def outgoing(profile: Profile, samples: Sequence[Ink], work: Work, subject: Subject) -> Outgoing:
    if not subject.template_id:
        return Outgoing()
    model = load_model(work, subject, profile.matcher)
    scores = [compare(profile.matcher, model, ink).score for ink in samples]
    return Outgoing(scores, _fingerprints(work, subject, references_of(work, subject.id)))


def add_sample(work: Work, subject: Subject, ink: bytes, high_slant: bool = False) -> Signature:
    sample = Signature(
        subject=subject.id,
        origin=Origin.SAMPLE,
        at=work.now,
        high_slant=high_slant,
        sealed_ink=work.key(subject).seal(ink),
    )
    work.sql.add(sample)
    subject.changes += 1
    return sample


def replace_references(
    work: Work,
    subject: Subject,
    samples: Sequence[Signature],
    origin: Origin,
    need: int,
    profile: Profile,
    old: Outgoing,
) -> tuple[Concern, ...]:
    """Makes samples the references, clears tries and reviews, and returns the alerts to raise."""
    policy = profile.policy(subject.references or 1)
    added = [(sample, origin) for sample in samples]
    change_references(work, subject, references_of(work, subject.id), added, old.fingerprints)
    close_enrolment(work, subject)
    subject.enrolled_at = work.now
    subject.low_assurance = enrolments.is_low_assurance([each.high_slant for each in samples], need)
    reset_tries(work, subject, "new references")
    close_visits_of(work, subject.id)
    return enrolments.concerns(subject.low_assurance, old.scores, policy)


def remove_references(work: Work, subject: Subject, removed: Sequence[Signature], by: str) -> None:
    for reference in removed:
        work.audit(by, "removed a reference", subject.id, str(reference.id))
    if removed:
        change_references(work, subject, retired=removed)


def change_references(
    work: Work,
    subject: Subject,
    retired: Sequence[Signature] = (),
    added: Sequence[tuple[Signature, Origin]] = (),
    fingerprints: Sequence[bytes] = (),
) -> None:
    """Retires and adds references. `fingerprints` are the retired ones', if computed ahead."""
    # A template knows copies of its own references. Those that leave it must still be known.
    if retired:
        marks = fingerprints or _fingerprints(work, subject, retired)
        named = {uuid.uuid4().hex: each for each in marks}
        keep_fingerprints(work, subject, named, FingerprintKind.REFERENCE)
    for reference in retired:
        reference.last_version = subject.reference_version
    subject.reference_version += 1
    subject.references += len(added) - len(retired)
    for sample, origin in added:
        sample.origin, sample.first_version = origin, subject.reference_version
    discard_template(work, subject)
    drop_unneeded_references(work, subject.id)


def _fingerprints(work: Work, subject: Subject, references: Sequence[Signature]) -> list[bytes]:
    return [fingerprint_of(ink) for ink in inks(work, subject, references)]
