"""Each route takes one of these tokens, which names the scope that it needs."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inkgate.console.context import ContextOf
from inkgate.errors import Forbidden
from inkgate.operations.access.tokens import TokenView, token_for
from inkgate.vocabulary import Scope

Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]


def _needs(scope: Scope) -> Any:
    def check(bearer: Bearer, context: ContextOf) -> TokenView:
        token = token_for(context.store, bearer.credentials)
        if token is None:
            raise HTTPException(401, "Unknown or revoked token.", {"WWW-Authenticate": "Bearer"})
        if scope not in token.scopes:
            raise Forbidden(f"This token lacks the scope {scope}.")
        return token

    return Depends(check)


ForAlerts = Annotated[TokenView, _needs(Scope.ALERTS)]
ForSubjects = Annotated[TokenView, _needs(Scope.SUBJECTS)]
ForUnlock = Annotated[TokenView, _needs(Scope.UNLOCK)]
ForErase = Annotated[TokenView, _needs(Scope.ERASE)]
ForEnrolments = Annotated[TokenView, _needs(Scope.ENROLMENTS)]
ForOutcomes = Annotated[TokenView, _needs(Scope.OUTCOMES)]
ForCaptures = Annotated[TokenView, _needs(Scope.CAPTURES)]
ForReviews = Annotated[TokenView, _needs(Scope.REVIEWS)]
ForEvidence = Annotated[TokenView, _needs(Scope.EVIDENCE)]
ForImports = Annotated[TokenView, _needs(Scope.IMPORTS)]
ForVisits = Annotated[TokenView, _needs(Scope.VISITS)]
