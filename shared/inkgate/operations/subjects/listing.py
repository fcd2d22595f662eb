"""Listing subjects."""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import select

from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.store.spelling import folded
from inkgate.store.subjects import existing_subject
from inkgate.store.tables import (
    Subject,
)
from inkgate.store.work import Store


class SubjectView(BaseModel, from_attributes=True):
    subject: str = Field(validation_alias="id")
    state: str
    references: int
    enrolled_at: datetime | None
    slant: float | None
    variability: float | None
    low_assurance: bool
    failures: int
    locked: bool


def list_subjects(
    store: Store, search: str = "", after: str = "", limit: int = 50
) -> list[SubjectView]:
    """Returns subjects in order of id. The last id of a page is `after` for the next."""
    query = select(Subject).order_by(Subject.id).limit(limit)
    if after:
        query = query.where(Subject.id > checked("after", IDENTIFIER, after))
    if search:
        text = checked("search", IDENTIFIER, search)
        query = query.where(Subject.folded_id.contains(folded(text), autoescape=True))
    with store.read() as work:
        return [SubjectView.model_validate(subject) for subject in work.sql.scalars(query)]


def describe_subject(store: Store, subject_id: str) -> SubjectView:
    with store.read() as work:
        return SubjectView.model_validate(existing_subject(work, subject_id, lock=False))
