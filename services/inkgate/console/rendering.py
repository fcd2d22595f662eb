"""Pages from templates, and the words that tell an operator what their action did."""

import base64
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import quote, unquote

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, ValidationError

from inkgate.console.links import link
from inkgate.console.sentences import sentence
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.records.grounds import grounds_of
from inkgate.operations.records.outcomes import OutcomeView
from inkgate.operations.reviewing.waiting import MOST_COUNTED
from inkgate.signature import ink_png
from inkgate.vocabulary import Review

# A cookie and not the address, so that no link can claim that something was done.
_FLASH_COOKIE = "inkgate_flash"
_NOTHING = "\N{EN DASH}"


class Flash(BaseModel):
    """A message that is shown once, on the next page."""

    text: str
    resolved_alert: int | None = None


def inline_png(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _review_version(capture: OutcomeView) -> str:
    """Returns a digest that changes when someone answers, or a later capture takes over."""
    return digest_of(
        f"{capture.reviewed_at} {capture.proposed_by} {capture.review is Review.JOINED}"
    )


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
    "number": lambda value, form: _NOTHING if value is None else format(value, form),
    "badge": lambda count: f"{MOST_COUNTED - 1}+" if count >= MOST_COUNTED else count or "",
    "review_version": _review_version,
    "duration": _duration,
    "grounds": grounds_of,
    "sentence": sentence,
    "png": inline_png,
    "picture": lambda ink: inline_png(ink_png(ink)),
}


def as_file(template: str, **values: Any) -> str:
    """Renders a page that stands alone, with the console's style in it."""
    style = (files(__package__) / "static/console.css").read_text()
    return _TEMPLATES.get_template(template).render(values, style=style)


def is_navigation(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    flash = None
    if is_navigation(request) and (cookie := request.cookies.get(_FLASH_COOKIE)):
        with suppress(ValidationError):
            flash = Flash.model_validate_json(unquote(cookie))
    common = {"viewer": None, "request": request, "flash": flash}
    response = HTMLResponse(_TEMPLATES.get_template(template).render(common | values), status)
    if flash:
        response.delete_cookie(_FLASH_COOKIE)
    return response


def redirect(path: str, flash: Flash | None = None, /, **query: object) -> RedirectResponse:
    response = RedirectResponse(link(path, **query), 303)
    if flash:
        response.set_cookie(_FLASH_COOKIE, quote(flash.model_dump_json()), 30, httponly=True)
    return response
