"""Gives a form that is sent twice its first answer again, in place of a refusal.

The pages' script stops a double click. This is for what gets past it, such as a reload.
"""

import hashlib
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from anyio import Lock
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from inkgate.console.viewer import COOKIE, NotLoggedIn
from inkgate.errors import Refusal

_REMEMBERED_SECONDS = 60


@dataclass
class _Submission:
    turn: Lock = field(default_factory=Lock)
    answer: Response | None = None
    answered_at: float = 0


@lru_cache(maxsize=1024)
def _submission(_digest: bytes) -> _Submission:
    return _Submission()


class _FormRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_repeats(request: Request) -> Response:
            if request.method != "POST" or COOKIE not in request.cookies:
                return await handle(request)
            sender = f"{request.cookies[COOKIE]} {request.url.path} ".encode()
            first = _submission(hashlib.sha256(sender + await request.body()).digest())
            async with first.turn:
                try:
                    first.answer, first.answered_at = await handle(request), time.monotonic()
                except (Refusal, NotLoggedIn):
                    if (
                        not first.answer
                        or time.monotonic() > first.answered_at + _REMEMBERED_SECONDS
                    ):
                        raise
                return first.answer

        return handle_repeats


def page_router() -> APIRouter:
    return APIRouter(route_class=_FormRoute)
