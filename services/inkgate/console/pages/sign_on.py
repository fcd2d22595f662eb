from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from inkgate.console.context import ContextOf
from inkgate.console.links import local
from inkgate.console.pages.account import admit, is_https
from inkgate.console.provider import CALLBACK, Provider
from inkgate.errors import Forbidden, NotFound
from inkgate.operations.access.sign_on import sign_on
from inkgate.store.work import Store

router = APIRouter()

# It ties the provider's answer to the browser that asked, at whichever replica that arrives.
_COOKIE = "inkgate_sign_on"
_SECONDS = 600

Short = Annotated[str, Query(max_length=1024)]


@router.get("/sign-on")
async def begin(request: Request, context: ContextOf, next: str = "/") -> Response:
    url, secrets = await _provider(context.store).begin()
    response = RedirectResponse(url, 303)
    response.set_cookie(
        _COOKIE,
        urlencode({**secrets, "next": local(next)}),
        _SECONDS,
        path=CALLBACK,
        httponly=True,
        secure=is_https(request, context.store),
    )
    return response


@router.get(CALLBACK)
async def finish(
    request: Request, context: ContextOf, state: Short = "", code: str = ""
) -> Response:
    provider = _provider(context.store)
    if not code:
        raise Forbidden("The provider did not sign you on. Start again, or ask who runs it.")
    secrets = dict(parse_qsl(request.cookies.get(_COOKIE, "")))
    next = secrets.pop("next", "/")
    claims = await provider.claims(secrets, state, code)
    secret = await to_thread.run_sync(sign_on, context.store, claims)
    response = admit(request, context.store, secret, next)
    response.delete_cookie(_COOKIE, CALLBACK)
    return response


def _provider(store: Store) -> Provider:
    if not store.settings.oidc_issuer:
        raise NotFound("Sign-on is not set up here.")
    return Provider(store.settings)
