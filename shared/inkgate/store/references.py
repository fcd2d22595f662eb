"""Changing a subject's references. Each change makes a new edition of them, and a new template."""

import uuid
from collections.abc import Sequence

from sqlalchemy import update

from inkgate.rules import enrolments
from inkgate.rules.replays import Standing
from inkgate.signature import Ink, Profile, Template, compare, fingerprint_of
from inkgate.store.computing import computed
from inkgate.store.fingerprints import keep_fingerprints
from inkgate.store.reviews import lapse_reviews
from inkgate.store.subjects import close_enrolment, drop_unneeded_references, references_of
from inkgate.store.tables import Decision, Signature, Subject
from inkgate.store.templates import inks, load_model, rebuild
from inkgate.store.tries import reset_tries
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, MatcherName, Origin


def add_sample(work: Work, subject: Subject, ink: bytes, high_slant: bool = False) -> Signature:
    sample = Signature(
        subject=subject.id,
        origin=Origin.SAMPLE,
        at=work.now,
        high_slant=high_slant,
        sealed_ink=work.key(subject).seal(ink),
    )
    work.sql.add(sample)
    return sample


def replace_references(
    work: Work,
    subject: Subject,
    samples: Sequence[Signature],
    origin: Origin,
    need: int,
    profile: Profile,
) -> tuple[Concern, ...]:
    """A fresh start, with no tries and no reviews. Returns what the operators must be told."""
    scores, policy = [], profile.policy(subject.references or 1)
    if subject.template_id:
        model = load_model(work, subject, profile.matcher)
        scores = computed(_scores, profile.matcher, model, inks(work, subject, samples))
    change_references(work, subject, references_of(work, subject.id), samples, origin)
    close_enrolment(work, subject.id)
    subject.enrolled_at = work.now
    subject.low_assurance = enrolments.is_low_assurance([each.high_slant for each in samples], need)
    reset_tries(work, subject, "new references")
    lapse_reviews(work, Decision.subject == subject.id)
    # What waited to be learned was for the old references, and must not outlast its retention.
    waiting = update(Decision).where(
        Decision.subject == subject.id, Decision.candidate.is_not(None)
    )
    work.connection.execute(waiting.values(candidate=None))
    return enrolments.concerns(subject.low_assurance, scores, policy)


def add_references(work: Work, subject: Subject, added: Sequence[Ink], origin: Origin) -> None:
    samples = [add_sample(work, subject, ink.to_bytes()) for ink in added]
    change_references(work, subject, added=samples, origin=origin)


def change_references(
    work: Work,
    subject: Subject,
    retired: Sequence[Signature] = (),
    added: Sequence[Signature] = (),
    origin: Origin = Origin.ADDED,
    template: Template | None = None,
) -> None:
    """A template knows copies of its own references. Those that leave it must still be known."""
    if retired:
        marks = computed(_fingerprints, inks(work, subject, retired))
        named = {uuid.uuid4().hex: each for each in marks}
        keep_fingerprints(work, subject, named, Standing.REFERENCE)
    for reference in retired:
        reference.last_edition = subject.edition
    subject.edition += 1
    for sample in added:
        sample.origin, sample.first_edition = origin, subject.edition
    rebuild(work, subject, template)
    drop_unneeded_references(work, subject.id)


def _scores(matcher: MatcherName, model: bytes, samples: Sequence[Ink]) -> list[float]:
    return [compare(matcher, model, ink).score for ink in samples]


def _fingerprints(references: Sequence[Ink]) -> list[bytes]:
    return [fingerprint_of(ink) for ink in references]
