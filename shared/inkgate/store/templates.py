"""A subject's references, and the template built from them."""

import json
import uuid

from sqlalchemy import delete

from inkgate.signature import ENGINE_VERSION, Ink, build_template
from inkgate.store.subjects import close_enrolment, drop_template, references_of
from inkgate.store.tables import Enrolment, Origin, Signature, Subject, TemplateModel
from inkgate.store.tries import reset_tries
from inkgate.store.work import Work
from inkgate.vocabulary import MatcherName


def add_signature(
    work: Work, subject: Subject, ink: bytes, origin: Origin, high_slant: bool = False
) -> Signature:
    signature = Signature(
        subject=subject.id,
        origin=origin,
        at=work.now,
        high_slant=high_slant,
        sealed_ink=work.key(subject).seal(ink),
    )
    work.sql.add(signature)
    return signature


def inks(work: Work, subject: Subject, signatures: list[Signature]) -> list[Ink]:
    key = work.key(subject)
    return [Ink.from_bytes(key.open(signature.sealed_ink)) for signature in signatures]


def complete_enrolment(
    work: Work, subject: Subject, enrolment: Enrolment, samples: list[Signature], actor: str
) -> None:
    low_assurance = len(samples) < enrolment.need or any(sample.high_slant for sample in samples)
    for sample in samples:
        sample.origin = Origin.ENROLLED
    replace_references(work, subject, samples, low_assurance)
    work.audit(actor, "enrolled", subject.id, f"{len(samples)} references")


def replace_references(
    work: Work, subject: Subject, signatures: list[Signature], low_assurance: bool
) -> None:
    """A fresh start: nothing of the old template, or of the tries against it, carries over."""
    work.sql.flush()
    kept = [signature.id for signature in signatures]
    work.sql.execute(
        delete(Signature).where(Signature.subject == subject.id, Signature.id.not_in(kept))
    )
    close_enrolment(work, subject.id)
    subject.enrolled_at = work.now
    subject.low_assurance = low_assurance
    reset_tries(work, subject, "new references")
    rebuild(work, subject)


def rebuild(work: Work, subject: Subject) -> None:
    """Gives the subject a new template, under a new id, from the references' ink."""
    references = inks(work, subject, references_of(work, subject.id))
    template = build_template(references)
    key = work.key(subject)
    drop_template(work, subject)
    subject.template_id = template_id = uuid.uuid4().hex
    subject.engine_version = ENGINE_VERSION
    subject.references = len(references)
    subject.slant = template.slant
    subject.variability = template.variability
    subject.sealed_weights = key.seal(json.dumps(template.grid_weights).encode())
    for matcher, model in template.models.items():
        sealed = key.seal(model)
        work.sql.add(TemplateModel(template_id=template_id, matcher=matcher, sealed_model=sealed))
        work.cache.keep_model(template_id, matcher, sealed)


def load_model(work: Work, subject: Subject, matcher: MatcherName) -> bytes:
    """From Redis, else from SQL. A template from another engine version is rebuilt first."""
    if subject.engine_version != ENGINE_VERSION:
        rebuild(work, subject)
    assert subject.template_id
    sealed = work.cache.model(subject.template_id, matcher)
    if sealed is None:
        sealed = work.sql.get_one(TemplateModel, (subject.template_id, matcher)).sealed_model
        work.cache.keep_model(subject.template_id, matcher, sealed)
    return work.key(subject).open(sealed)
