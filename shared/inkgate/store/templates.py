"""The template that is built from a subject's references."""

import json
import uuid
from collections.abc import Sequence
from functools import partial

from inkgate.signature import ENGINE_VERSION, Ink, Template, are_unfit, build_template
from inkgate.store.cache import CachedModel
from inkgate.store.computing import computed
from inkgate.store.subjects import drop_template, references_of
from inkgate.store.tables import Signature, Subject, TemplateModel
from inkgate.store.work import Work
from inkgate.vocabulary import MatcherName


def inks(work: Work, subject: Subject, signatures: Sequence[Signature]) -> list[Ink]:
    key = work.key(subject)
    return [Ink.from_bytes(key.open(signature.sealed_ink)) for signature in signatures]


def rebuild(work: Work, subject: Subject, template: Template | None = None) -> None:
    """A new template under a new id, built from the references' ink unless it is given."""
    rows = references_of(work, subject.id)
    references = inks(work, subject, rows)
    template = template or computed(build_template, references, [row.origin for row in rows])
    # Newer references were checked as they came in.
    if subject.unfit or subject.engine_version == 1:
        subject.unfit = computed(are_unfit, references)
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
        cached = CachedModel(template_id, sealed)
        _cache(work, subject, matcher, cached)


def load_model(
    work: Work, subject: Subject, matcher: MatcherName, cached: CachedModel | None = None
) -> bytes:
    """From SQL, unless `cached` is current. A template of another engine version is rebuilt."""
    if subject.engine_version != ENGINE_VERSION:
        rebuild(work, subject)
    assert subject.template_id
    if cached is None or cached.template_id != subject.template_id:
        sealed = work.sql.get_one(TemplateModel, (subject.template_id, matcher)).sealed_model
        cached = CachedModel(subject.template_id, sealed)
        _cache(work, subject, matcher, cached)
    return work.key(subject).open(cached.sealed)


def _cache(work: Work, subject: Subject, matcher: MatcherName, model: CachedModel) -> None:
    # An import needs only the record, and may run while no stack does.
    if work.store.settings.redis_url:
        work.after_commit.append(partial(work.cache.keep_model, subject.id, matcher, model))
