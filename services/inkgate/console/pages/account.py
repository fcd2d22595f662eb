from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Form, Header, Request, Response

from inkgate.console.context import ContextOf
from inkgate.console.links import local
from inkgate.console.parameters import Typed
from inkgate.console.rendering import Flash, redirect, render
from inkgate.console.repeats import page_router
from inkgate.console.viewer import COOKIE, Posting, Viewer, Viewing
from inkgate.errors import Forbidden, Refusal
from inkgate.operations.access import operators
from inkgate.operations.spelling import meant
from inkgate.operations.upkeep.status import console_url
from inkgate.store.work import Store

router = page_router()

Password = Annotated[str, Form(max_length=1024)]


def ask_to_log_in(request: Request, _: Exception) -> Response:
    """Redirects to the login, which leads on to the link followed or to the form's page."""
    wanted = str(request.url) if request.method == "GET" else request.headers.get("referer", "")
    address = urlsplit(wanted)._replace(scheme="", netloc="").geturl()
    return redirect("/login", next=None if address == "/" else address)


def admit(request: Request, store: Store, secret: str, next: str) -> Response:
    response = redirect(local(next))
    response.set_cookie(COOKIE, secret, httponly=True, secure=is_https(request, store))
    return response


def is_https(request: Request, store: Store) -> bool:
    return request.url.scheme == "https" or console_url(store.settings).startswith("https:")


@router.get("/login")
def login_page(request: Request, next: str = "") -> Response:
    return render(request, "login.html", failure=None, name="", next=next)


@router.post("/login")
def log_in(
    request: Request,
    context: ContextOf,
    name: Typed,
    password: Password,
    next: Annotated[str, Form()] = "",
    sec_fetch_site: Annotated[str, Header()] = "none",
) -> Response:
    # There is no login yet to tie a token to, so the browser's own word stands in for one.
    if sec_fetch_site not in ("same-origin", "none"):
        raise Forbidden("Log in from the console's own page.")
    try:
        secret = operators.log_in(context.store, meant(context.store, "person", name), password)
    except Forbidden as failure:
        return render(request, "login.html", 403, failure=failure, name=name, next=next)
    return admit(request, context.store, secret, next)


@router.post("/logout")
def log_out(viewer: Posting) -> Response:
    operators.log_out(viewer.store, viewer.actor, viewer.secret)
    return redirect("/login")


@router.get("/account")
def account_page(viewer: Viewing) -> Response:
    return _account(viewer)


@router.post("/account")
def change_password(viewer: Posting, current: Password, new: Password, again: Password) -> Response:
    if new != again:
        return _account(viewer, "The two new passwords differ. Nothing was changed.")
    try:
        operators.change_password(viewer.store, viewer.actor.name, current, new)
    except Refusal as failure:
        return _account(viewer, str(failure))
    return redirect("/login", Flash(text="Your password is changed. Log in with the new one."))


def _account(viewer: Viewer, failure: str | None = None) -> Response:
    return viewer.page(
        "account.html",
        409 if failure else 200,
        failure=failure,
        least=operators.MIN_PASSWORD_LENGTH,
        has_password=operators.has_password(viewer.store, viewer.secret),
    )
