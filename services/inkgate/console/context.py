"""What every route works with."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from queue import Empty, LifoQueue
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from inkgate.errors import Outage
from inkgate.protocol.messages import Reply
from inkgate.runtime.backlog import SHARE
from inkgate.runtime.broker import Broker
from inkgate.signature import Profile
from inkgate.station import Station
from inkgate.store.work import Store
from inkgate.vocabulary import MAX_FILE_BYTES

# Each capture that waits has a thread and a connection to the broker.
WAITING_FOR_A_STATION = 64
_WAITING_IN_ALL = 256
_KEPT_CONNECTIONS = 16
# Archives that are arriving, or waiting for their turn, are held in memory.
_ARCHIVE_BYTES = 3 * MAX_FILE_BYTES


class Context:
    def __init__(self, store: Store, profile: Profile) -> None:
        self.store = store
        self.profile = profile
        self._idle: LifoQueue[Station] = LifoQueue()
        # Apart from the threads that serve pages, which a slow broker must not use up.
        self._threads = CapacityLimiter(_WAITING_IN_ALL)
        self._waiting: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()
        self._archive_bytes = 0

    @asynccontextmanager
    async def archive_in(self, request: Request) -> AsyncIterator[bytes]:
        """Reads a request's body, which counts against one limit for all until the block ends."""
        pieces, size = [], 0
        try:
            async for piece in request.stream():
                pieces.append(piece)
                size += len(piece)
                self._archive_bytes += len(piece)
                if self._archive_bytes > _ARCHIVE_BYTES:
                    raise Outage("Other imports are waiting. Send this one again later.", "busy")
            pieces = [b"".join(pieces)]
            yield pieces[0]
        finally:
            self._archive_bytes -= size

    async def relay(
        self, station: str, request: Request, ask: Callable[[Station, bytes], Reply]
    ) -> Reply | None:
        """Sends the request's body through the same queues as any other station's.

        Gives None if the station is past its share. Only the event loop touches the counts.
        """
        if (
            self._waiting[station] >= WAITING_FOR_A_STATION
            or self._waiting.total() >= _WAITING_IN_ALL
        ):
            return None
        self._waiting[station] += 1
        pieces: list[bytes] = []
        size = 0
        try:
            async for piece in request.stream():
                pieces.append(piece)
                size += len(piece)
                self._bytes[station] += len(piece)
                if self._bytes[station] > max(size, SHARE.bytes):
                    return None
            pieces = [b"".join(pieces)]
            return await to_thread.run_sync(
                self._ask, station, pieces[0], ask, limiter=self._threads
            )
        finally:
            self._waiting[station] -= 1
            self._bytes[station] -= size

    def _ask(self, station: str, body: bytes, ask: Callable[[Station, bytes], Reply]) -> Reply:
        try:
            client = self._idle.get_nowait()
        except Empty:
            client = Station(Broker.of(self.store.settings), self.store.settings.timeout_seconds)
        client.acting_for, client.key = station, self.store.vault.public_key()
        try:
            return ask(client, body)
        finally:
            if self._idle.qsize() < _KEPT_CONNECTIONS:
                self._idle.put(client)
            else:
                client.close()


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


ContextOf = Annotated[Context, Depends(_context)]
