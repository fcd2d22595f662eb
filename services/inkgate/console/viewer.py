"""A logged-in operator's request, and the page that answers it."""

import hmac
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Form, Header, Request
from fastapi.responses import HTMLResponse

from inkgate.console.context import ContextOf
from inkgate.console.rendering import render
from inkgate.errors import Forbidden
from inkgate.operations.access.operators import logged_in
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.actor import Actor
from inkgate.operations.fleet.alerts import CurrentOutage, current_outages
from inkgate.operations.reviewing.waiting import count_waiting
from inkgate.store.work import Store

COOKIE = "inkgate_login"


class NotLoggedIn(Exception):
    pass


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

    @cached_property
    def outages(self) -> list[CurrentOutage]:
        return current_outages(self.store)

    def page(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return render(self.request, template, status, viewer=self, **values)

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


Viewing = Annotated[Viewer, Depends(_reading)]


async def _posting(viewer: Viewing, csrf: Annotated[str, Form()] = "") -> Viewer:
    return viewer.check_csrf(csrf)


async def _uploading(viewer: Viewing, x_csrf: Annotated[str, Header()] = "") -> Viewer:
    return viewer.check_csrf(x_csrf)


Posting = Annotated[Viewer, Depends(_posting)]
Uploading = Annotated[Viewer, Depends(_uploading)]
