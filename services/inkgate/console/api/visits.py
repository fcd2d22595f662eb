"""Telling inkgate who really signed at a visit, so that templates learn from the right ones."""

from fastapi import APIRouter

from inkgate.console.api.access import ForVisits
from inkgate.operations.reviewing import attesting
from inkgate.operations.reviewing.attesting import Attested
from inkgate.protocol.fields import Name

router = APIRouter()


@router.post("/visits/{id}/vouch")
def vouch_for_visit(caller: ForVisits, id: Name) -> Attested:
    """The customer was checked another way. `id` is that of any of the visit's outcomes."""
    return attesting.vouch(caller.store, caller.actor, id)


@router.post("/visits/{id}/dispute")
def dispute_visit(caller: ForVisits, id: Name) -> Attested:
    """Takes whatever was learned from the visit out of the template, for good."""
    return attesting.dispute(caller.store, caller.actor, id)
