"""What every request and response passes through."""

from anyio import move_on_after
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkgate.vocabulary import MAX_FILE_BYTES

# Only these carry scans, and they read none before they know the sender.
_CAPTURE_PATHS = {"/api/v1/captures", "/api/v1/imports", "/try/capture"}
_OTHER_BODY_BYTES = 64 * 1024
# Uvicorn would wait for the rest of a body for ever.
STALLED_SECONDS = 30

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Pages hold signatures, and counter computers are shared.
    "Cache-Control": "no-store",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received, unfinished, as_it_came = 0, True, dict(scope)

        async def receive_within_limit() -> Message:
            nonlocal received, unfinished
            with move_on_after(STALLED_SECONDS if unfinished else None) as waiting:
                message = await receive()
            if waiting.cancelled_caught:
                raise HTTPException(408, f"The body stopped coming for {STALLED_SECONDS} seconds.")
            unfinished = message.get("more_body", False)
            received += len(message.get("body", b""))
            limit = MAX_FILE_BYTES if scope["path"] in _CAPTURE_PATHS else _OTHER_BODY_BYTES
            if max(received, int(Headers(scope=scope).get("content-length", 0))) > limit:
                raise TooLarge(413, f"The body is over the limit of {limit} bytes.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if message["status"] == 405 and as_it_came["path"].startswith("/api/"):
                    MutableHeaders(scope=message)["Allow"] = _methods_allowed(as_it_came)
            await send(message)

        if scope["type"] == "http":
            await self._app(scope, receive_within_limit, send_with_headers)
        else:
            await self._app(scope, receive, send)


def _methods_allowed(scope: Scope) -> str:
    """Returns a path's methods. Starlette names only those of its first route."""
    allowed = [
        method
        for method in ("GET", "POST", "DELETE")
        for route in scope["app"].routes
        if route.matches({**scope, "method": method})[0] is Match.FULL
    ]
    return ", ".join(allowed).replace("GET", "GET, HEAD")


class TooLarge(HTTPException):
    reason = "too_large"
