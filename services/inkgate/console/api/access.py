"""Each route takes one of these tokens, which names the scope that it needs."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inkgate.console.context import ContextOf
from inkgate.errors import Forbidden
from inkgate.operations.access.tokens import token_for
from inkgate.operations.actor import Actor
from inkgate.store.work import Store
from inkgate.vocabulary import Scope

Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]


@dataclass(frozen=True)
class Caller:
    """A request whose token has been checked."""

    store: Store
    actor: Actor
    station: str | None


def _needs(scope: Scope) -> Any:
    def check(bearer: Bearer, context: ContextOf) -> Caller:
        token = token_for(context.store, bearer.credentials)
        if token is None:
            raise HTTPException(401, "Unknown or revoked token.", {"WWW-Authenticate": "Bearer"})
        if scope not in token.scopes:
            raise Forbidden(f"This token lacks the scope {scope}.")
        return Caller(context.store, token.actor, token.station)

    return Depends(check)


ForAlerts = Annotated[Caller, _needs(Scope.ALERTS)]
ForSubjects = Annotated[Caller, _needs(Scope.SUBJECTS)]
ForUnlock = Annotated[Caller, _needs(Scope.UNLOCK)]
ForErase = Annotated[Caller, _needs(Scope.ERASE)]
ForEnrolments = Annotated[Caller, _needs(Scope.ENROLMENTS)]
ForOutcomes = Annotated[Caller, _needs(Scope.OUTCOMES)]
ForCaptures = Annotated[Caller, _needs(Scope.CAPTURES)]
ForReviews = Annotated[Caller, _needs(Scope.REVIEWS)]
ForEvidence = Annotated[Caller, _needs(Scope.EVIDENCE)]
ForImports = Annotated[Caller, _needs(Scope.IMPORTS)]
ForVisits = Annotated[Caller, _needs(Scope.VISITS)]
