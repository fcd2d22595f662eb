"""The web application: its routes, its guards, and how failures are shown."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from inkgate.console import api
from inkgate.console.api.queries import only_known_parameters
from inkgate.console.context import Context, ContextOf
from inkgate.console.guards import Guards
from inkgate.console.pages import (
    account,
    alerts,
    captures,
    evidence,
    log,
    overview,
    reviews,
    sign_on,
    stations,
    subjects,
    try_it,
)
from inkgate.console.rendering import is_navigation, render
from inkgate.console.viewer import NotLoggedIn
from inkgate.errors import BadInput, Forbidden, NotFound, Outage, Refusal
from inkgate.operations.fleet.alerts import current_outages
from inkgate.signature import Profile
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

PAGES = (
    account,
    sign_on,
    alerts,
    reviews,
    captures,
    evidence,
    stations,
    subjects,
    overview,
    log,
    try_it,
)
_STATUS = {NotFound: 404, Forbidden: 403, BadInput: 422, Outage: 503, Refusal: 409}


def create_app(store: Store, profile: Profile) -> FastAPI:
    app = FastAPI(
        title="inkgate",
        version=version("inkgate"),
        # FastAPI's own documentation pages load scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # Variables that were set for other software could export requests, with subjects' ids.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.context = Context(store, profile)
    app.add_middleware(Guards)
    app.include_router(api.router)
    for pages in PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.get("/healthz", dependencies=[Depends(only_known_parameters)])(health)
    app.get("/metrics", include_in_schema=False)(metrics)
    for kind in (Refusal, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _show_failure)
    app.add_exception_handler(NotLoggedIn, account.ask_to_log_in)
    return app


def health(context: ContextOf) -> dict[str, bool]:
    """200 if the database, the master key and the broker work, else 503. Needs no token.

    While Redis is away, which stops no verdict, it adds `cache`: false.
    """
    try:
        cache_answers, outages = context.store.check(), current_outages(context.store)
    except Outage:
        raise HTTPException(503, "A store cannot be used. See the log.") from None
    if any(outage.reason == Concern.BROKER_AWAY for outage in outages):
        raise HTTPException(503, "The broker does not answer.")
    return {"ok": True} if cache_answers else {"ok": True, "cache": False}


def metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def _show_failure(request: Request, failure: Exception) -> Response:
    reason, headers = getattr(failure, "reason", None), getattr(failure, "headers", None)
    if isinstance(failure, HTTPException):
        status, detail = failure.status_code, failure.detail
    elif isinstance(failure, RequestValidationError):
        fault = failure.errors()[0]
        status, detail = 422, f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}"
    else:
        status = next(code for kind, code in _STATUS.items() if isinstance(failure, kind))
        detail = str(failure)
    if is_navigation(request):
        return render(request, "failure.html", status, detail=detail, reason=reason)
    return JSONResponse({"detail": detail, "reason": reason}, status, headers)
