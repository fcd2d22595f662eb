"""Listing, unlocking and erasing subjects."""

from fastapi import APIRouter
from pydantic import BaseModel

from inkgate.console.api.access import ForErase, ForSubjects, ForUnlock
from inkgate.console.parameters import PAGE_LENGTH, Filter, Limit
from inkgate.operations.subjects import erasure, listing, locks
from inkgate.operations.subjects.listing import SubjectView
from inkgate.protocol.fields import Identifier

router = APIRouter()


class Erasure(BaseModel):
    pseudonym: str


@router.get("/subjects")
def list_subjects(
    caller: ForSubjects, search: Filter = "", after: Filter = "", limit: Limit = PAGE_LENGTH
) -> list[SubjectView]:
    """In order of id. For the next page, pass the last id as `after`."""
    return listing.list_subjects(caller.store, search, after, limit)


@router.get("/subjects/{subject:path}")
def get_subject(caller: ForSubjects, subject: Identifier) -> SubjectView:
    return listing.describe_subject(caller.store, subject)


@router.delete("/subjects/{subject:path}")
def erase_subject(caller: ForErase, subject: Identifier) -> Erasure:
    """Cannot be undone. The subject's history stays, under the pseudonym that is returned."""
    return Erasure(pseudonym=erasure.erase(caller.store, caller.actor, subject))


@router.delete("/locks/{subject:path}", status_code=204)
def unlock_subject(caller: ForUnlock, subject: Identifier) -> None:
    locks.unlock(caller.store, caller.actor, subject)
