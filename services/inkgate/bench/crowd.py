"""The stations and subjects of a load run, which are removed when it ends."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice, zip_longest
from secrets import token_hex
from typing import Self

from sqlalchemy import select

from inkgate.bench.load import Submission
from inkgate.bench.returning import Returning
from inkgate.errors import Refusal
from inkgate.evaluation.customers import Customer
from inkgate.operations.actor import Actor
from inkgate.operations.subjects.erasure import erase
from inkgate.runtime.broker import Broker
from inkgate.station import Station
from inkgate.store import tables
from inkgate.store.work import Store

_SITE = "bench"
_WRITERS = 20


class Crowd:
    def __init__(self, store: Store, actor: Actor, stations: int) -> None:
        self._store = store
        self._actor = actor
        self._prefix = f"bench-{token_hex(3)}"
        self._subjects: list[str] = []
        self.names = [f"bench-{number + 1}" for number in range(stations)]
        broker, timeout = Broker.of(store.settings), store.settings.timeout_seconds
        self.stations = [Station(broker, timeout, acting_for=name) for name in self.names]

    def __enter__(self) -> Self:
        with self._store.write() as work:
            for name in self.names:
                if (known := work.sql.get(tables.RegisteredStation, name)) and known.site != _SITE:
                    raise Refusal(
                        f"A real station is called {name}, and a load run needs that name."
                    )
                work.sql.merge(
                    tables.RegisteredStation(name=name, site=_SITE, revoked=False, unlimited=True)
                )
            work.audit(self._actor.name, "started a load run", detail=self._prefix)
        for station in self.stations:
            station.connect()
        return self

    def __exit__(self, *_: object) -> None:
        for station in self.stations:
            station.close()
        for subject in self._subjects:
            erase(self._store, self._actor, subject)
        with self._store.write() as work:
            for name in self.names:
                work.sql.get_one(tables.RegisteredStation, name).revoked = True
            for alert in work.sql.scalars(select(tables.Alert).filter_by(site=_SITE, state="open")):
                alert.move(tables.AlertState.RESOLVED, self._actor.name, work.now)

    def gather(self, customers: Iterator[Customer], count: int) -> list[Submission]:
        """Enrols enough subjects that none sees a file twice, and takes turns among them."""
        returning = partial(Returning.of, self._store.settings.matcher)
        writers = cycle(filter(None, map(returning, islice(customers, _WRITERS))))
        queues: list[list[Submission]] = []
        while sum(map(len, queues)) < count:
            if (writer := next(writers, None)) is None:
                raise Refusal("None of these writers can be enrolled. See `inkgate inspect`.")
            subject = f"{self._prefix}-{len(self._subjects)}"
            with self._store.write() as work:
                writer.enrol(work, subject)
            self._subjects.append(subject)
            queues.append([Submission(subject, file) for file in writer.probes])
        return [probe for turn in zip_longest(*queues) for probe in turn if probe][:count]
