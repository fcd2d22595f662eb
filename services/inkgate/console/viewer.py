"""A logged-in operator's request, and the page that answers it."""

import base64
import hmac
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import Depends, Form, Header, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from inkgate.console.context import ContextOf
from inkgate.errors import Forbidden
from inkgate.operations.actor import Actor
from inkgate.operations.operators import logged_in
from inkgate.operations.passwords import digest_of
from inkgate.operations.waiting import count_waiting
from inkgate.signature import ink_png
from inkgate.store.work import Store

COOKIE = "inkgate_login"


def link(path: str, **query: object) -> str:
    """Names go in the query, where a slash or a pair of dots is only text."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def inline_png(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("inkgate.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["link"] = link
_TEMPLATES.filters |= {
    "words": lambda name: str(name).replace("_", " ").capitalize(),
    "number": lambda value, form: "\N{EN DASH}" if value is None else format(value, form),
    "png": lambda png: inline_png(png),
    "picture": lambda ink: inline_png(ink_png(ink)),
}


class NotLoggedIn(Exception):
    pass


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    page = _TEMPLATES.get_template(template).render({"viewer": None, "request": request, **values})
    return HTMLResponse(page, status)


def redirect(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)


@dataclass(frozen=True)
class Viewer:
    request: Request
    store: Store
    actor: Actor
    secret: str

    @property
    def csrf(self) -> str:
        return digest_of(f"csrf {self.secret}")

    @property
    def waiting(self) -> dict[str, int]:
        return count_waiting(self.store, self.actor)

    def page(self, template: str, **values: Any) -> HTMLResponse:
        return render(self.request, template, viewer=self, **values)

    def check_csrf(self, token: str) -> "Viewer":
        if not hmac.compare_digest(token.encode(), self.csrf.encode()):
            raise Forbidden("This form has expired. Go back, reload the page and try again.")
        return self


def _reading(request: Request, context: ContextOf) -> Viewer:
    secret = request.cookies.get(COOKIE, "")
    actor = logged_in(context.store, secret)
    if actor is None:
        raise NotLoggedIn
    return Viewer(request, context.store, actor, secret)


Reading = Annotated[Viewer, Depends(_reading)]


async def _posting(viewer: Reading, csrf: Annotated[str, Form()] = "") -> Viewer:
    return viewer.check_csrf(csrf)


async def _uploading(viewer: Reading, x_csrf: Annotated[str, Header()] = "") -> Viewer:
    return viewer.check_csrf(x_csrf)


Posting = Annotated[Viewer, Depends(_posting)]
Uploading = Annotated[Viewer, Depends(_uploading)]
