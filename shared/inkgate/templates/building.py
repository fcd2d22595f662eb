"""The template that is built from a subject's references.

A change to the references only discards it. It is built again once that change has been
committed or, failing that, by whoever needs it next, so an outdated one is never used.

It is built for the matcher in use. Another matcher's model is added when it is first asked for.
"""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import select

from inkgate.errors import Outage
from inkgate.signature import ENGINE_VERSION, Ink, Template, are_unfit, build_model, build_template
from inkgate.store.cache import CachedModel
from inkgate.store.subjects import drop_template, references_of
from inkgate.store.tables import Signature, Subject, TemplateModel
from inkgate.store.work import Store, Work
from inkgate.vocabulary import MatcherName, Origin


def inks(work: Work, subject: Subject, signatures: Sequence[Signature]) -> list[Ink]:
    key = work.key(subject)
    return [Ink.from_bytes(key.open(signature.sealed_ink)) for signature in signatures]


def needs_building(subject: Subject) -> bool:
    """Whether its template was discarded, or was built by another version of the engine."""
    return subject.template_id is not None and subject.engine_version != ENGINE_VERSION


def discard_template(work: Work, subject: Subject) -> None:
    drop_template(work, subject)
    subject.template_id, subject.engine_version = uuid.uuid4().hex, None
    work.after_commit.append(partial(build, work.store, subject.id))


def build(store: Store, subject_id: str) -> None:
    """Builds the subject's template if it needs that, and holds the lock only to save it."""
    with suppress(Outage):
        with store.read() as work:
            subject = work.find_subject(subject_id)
            if not subject or not needs_building(subject) or not work.can_open(subject):
                return
            references = _references(work, subject)
        built = _built(store, *references, subject.unfit)
        with store.write() as work:
            locked = work.lock_subject(subject_id)
            if locked and locked.template_id == subject.template_id:
                save_template(work, locked, *built)


def load_model(
    work: Work, subject: Subject, matcher: MatcherName, cached: CachedModel | None = None
) -> bytes:
    """Returns the template's model, from SQL unless `cached` is current.

    It builds a template that needs it, and for that the subject must be locked.
    """
    if needs_building(subject):
        save_template(
            work, subject, *_built(work.store, *_references(work, subject), subject.unfit)
        )
    assert subject.template_id
    if cached is None or cached.template_id != subject.template_id:
        if row := work.sql.get(TemplateModel, (subject.template_id, matcher)):
            cached = CachedModel(subject.template_id, row.sealed_model)
        else:
            cached = _another_model(work, subject, matcher)
        _cache(work, subject, matcher, cached)
    return work.key(subject).open(cached.sealed)


def save_template(work: Work, subject: Subject, template: Template, unfit: bool = False) -> None:
    drop_template(work, subject)
    subject.template_id = template_id = uuid.uuid4().hex
    subject.engine_version, subject.unfit = ENGINE_VERSION, unfit
    subject.slant, subject.variability = template.slant, template.variability
    sealed = work.key(subject).seal(template.model)
    work.sql.add(
        TemplateModel(template_id=template_id, matcher=template.matcher, sealed_model=sealed)
    )
    _cache(work, subject, template.matcher, CachedModel(template_id, sealed))


def _another_model(work: Work, subject: Subject, matcher: MatcherName) -> CachedModel:
    """Builds one more matcher's model. Raises NoResultFound if the template has gone."""
    assert subject.template_id
    references = _references(work, subject)
    # Without the lock, those are this template's references only if it is still there.
    stored = select(TemplateModel.matcher).filter_by(template_id=subject.template_id)
    work.sql.execute(stored.limit(1)).one()
    sealed = work.key(subject).seal(build_model(matcher, *references))
    model = CachedModel(subject.template_id, sealed)
    work.after_commit.append(partial(_add_model, work.store, subject.id, matcher, model))
    return model


def _add_model(store: Store, subject_id: str, matcher: MatcherName, model: CachedModel) -> None:
    """Stores one more matcher's model, unless its template has gone meanwhile."""
    template_id = model.template_id
    with suppress(Outage), store.write() as work:
        subject = work.lock_subject(subject_id)
        if subject and subject.template_id == template_id:
            row = TemplateModel(template_id=template_id, matcher=matcher, sealed_model=model.sealed)
            work.sql.merge(row)


def _references(work: Work, subject: Subject) -> tuple[list[Ink], list[Origin]]:
    rows = references_of(work, subject.id)
    return inks(work, subject, rows), [row.origin for row in rows]


def _built(
    store: Store, references: list[Ink], origins: list[Origin], unfit: bool
) -> tuple[Template, bool]:
    """Builds a template, and checks whether references that were marked as unfit really are."""
    template = build_template(store.settings.matcher, references, origins)
    return template, unfit and are_unfit(references)


def _cache(work: Work, subject: Subject, matcher: MatcherName, model: CachedModel) -> None:
    # An import needs only the record, and may run while no stack does.
    if work.store.settings.redis_url:
        work.after_commit.append(partial(work.cache.keep_model, subject.id, matcher, model))
