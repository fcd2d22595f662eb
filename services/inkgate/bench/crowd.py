"""The stations and subjects of a load run, which are removed when it ends."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from secrets import token_hex
from typing import Self

from sqlalchemy import select

from inkgate.bench.load import Probe, submit
from inkgate.errors import Refusal
from inkgate.evaluation.customers import Customer
from inkgate.operations.actor import Actor
from inkgate.operations.enrolments import open_enrolment
from inkgate.operations.subjects import erase
from inkgate.runtime.broker import Broker
from inkgate.station import Outcome, Purpose, Station
from inkgate.store import tables
from inkgate.store.work import Store

_SITE = "bench"
_GENUINE_FOR_EACH_FORGERY = 4
_FAILED_ENROLMENTS = 20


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

    def gather(self, customers: Iterator[Customer], count: int) -> list[Probe]:
        """Enrols enough people that no subject sees a file twice, and takes turns among them."""
        queues: list[list[Probe]] = []
        while sum(map(len, queues)) < count:
            if len(self._subjects) - len(queues) > _FAILED_ENROLMENTS:
                raise Refusal("Too many of these writers fail to enrol. See `inkgate inspect`.")
            customer, subject = next(customers), f"{self._prefix}-{len(self._subjects)}"
            if self._enrol(subject, customer) and (files := list(_visits(customer))):
                queues.append([Probe(subject, file) for file in files])
        return [probe for turn in zip_longest(*queues) for probe in turn if probe][:count]

    def _enrol(self, subject: str, customer: Customer) -> bool:
        open_enrolment(self._store, self._actor, subject, self.names[0])
        self._subjects.append(subject)
        replies = (
            submit(self.stations[0], Purpose.ENROL, Probe(subject, file))
            for file in customer.genuine
        )
        return any(reply.outcome is Outcome.ENROLLED for reply in replies)


def _visits(customer: Customer) -> Iterator[bytes]:
    while genuine := list(islice(customer.genuine, _GENUINE_FOR_EACH_FORGERY)):
        yield from genuine
        yield from islice(customer.forged, 1)
