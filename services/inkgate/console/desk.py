"""What every route works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, LifoQueue
from typing import Annotated

from fastapi import Depends, Request

from inkgate.runtime.broker import Broker
from inkgate.signature import Profile
from inkgate.station import Station
from inkgate.store.work import Store


class Desk:
    def __init__(self, store: Store, profile: Profile) -> None:
        self.store = store
        self.profile = profile
        self._idle: LifoQueue[Station] = LifoQueue()

    @contextmanager
    def station(self, name: str) -> Iterator[Station]:
        """A client that acts for that station, through the same queues as any other."""
        try:
            client = self._idle.get_nowait()
        except Empty:
            settings = self.store.settings
            client = Station(Broker.of(settings), settings.timeout_seconds)
        client.acting_for = name
        try:
            yield client
        finally:
            self._idle.put(client)


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


DeskOf = Annotated[Desk, Depends(_desk)]
