from typing import Annotated

from fastapi import APIRouter, Form, Header, Request, Response

from inkgate.console.context import ContextOf
from inkgate.console.parameters import Text
from inkgate.console.viewer import COOKIE, Posting, Reading, redirect, render
from inkgate.errors import Forbidden
from inkgate.operations import operators
from inkgate.operations.status import console_url

router = APIRouter()

Password = Annotated[str, Form(max_length=1024)]


@router.get("/login")
def login_page(request: Request) -> Response:
    return render(request, "login.html", failure=None, name="")


@router.post("/login")
def log_in(
    request: Request,
    context: ContextOf,
    name: Text,
    password: Password,
    sec_fetch_site: Annotated[str, Header()] = "none",
) -> Response:
    # There is no login yet to tie a token to, so the browser's own word stands in for one.
    if sec_fetch_site not in ("same-origin", "none"):
        raise Forbidden("Log in from the console's own page.")
    try:
        secret = operators.log_in(context.store, name, password)
    except Forbidden as failure:
        return render(request, "login.html", 403, failure=failure, name=name)
    response = redirect("/")
    https = request.url.scheme == "https" or console_url(context.store.settings).startswith(
        "https:"
    )
    response.set_cookie(COOKIE, secret, httponly=True, samesite="lax", secure=https)
    return response


@router.post("/logout")
def log_out(viewer: Posting) -> Response:
    operators.log_out(viewer.store, viewer.actor, viewer.secret)
    return redirect("/login")


@router.get("/account")
def account_page(viewer: Reading) -> Response:
    return viewer.page("account.html", least=operators.MIN_PASSWORD_LENGTH)


@router.post("/account")
def change_password(viewer: Posting, current: Password, new: Password) -> Response:
    operators.change_password(viewer.store, viewer.actor.name, current, new)
    return redirect("/login")
