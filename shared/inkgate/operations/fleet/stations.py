"""Adding, changing, listing and revoking stations."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from secrets import token_urlsafe
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.access.sites import checked_site
from inkgate.operations.actor import Actor
from inkgate.operations.fleet.broker_accounts import create_account, delete_account
from inkgate.protocol.fields import NAME, Submitted, checked, parse_field
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.runtime.broker import Broker
from inkgate.station.credentials import StationFile
from inkgate.store.alerts import follow_station
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.spelling import folded, refuse_lookalike
from inkgate.store.tables import RegisteredStation, Token
from inkgate.store.work import Store, Work
from inkgate.vocabulary import DEFAULT_SITE, Risk


class StationSettings(Submitted, extra="ignore"):
    """What an administrator sets. None counts as not given, and an empty `field` as no field."""

    site: str = DEFAULT_SITE
    risk_floor: Risk = Risk.LOW
    field: str = ""
    unlimited: bool = False
    unattended: bool = False
    shadow: bool = False


class StationView(BaseModel, from_attributes=True):
    station: str = Field(validation_alias="name")
    site: str
    risk_floor: Risk
    field: str | None
    unlimited: bool
    unattended: bool
    shadow: bool
    revoked: bool
    last_seen_at: datetime | None

    @property
    def version(self) -> str:
        """A digest of its settings, by which a form knows that they have changed."""
        return digest_of(self.model_dump_json(exclude={"last_seen_at"}))


def add_station(
    store: Store,
    actor: Actor,
    name: str,
    settings: StationSettings | None = None,
    addresses: Sequence[str] = (),
) -> StationFile:
    """Makes the station's broker account, and returns the file that the station needs.

    `addresses` are the broker's HOST:PORT as stations reach it, if not as the services do.
    """
    checked("station", NAME, name)
    columns = _as_columns(store, dict(settings or StationSettings()))
    broker, password = Broker.of(store.settings), token_urlsafe(24)
    with store.read() as work:
        if (known := work.sql.get(RegisteredStation, name)) and not known.revoked:
            raise Refusal(
                f"There is a station {name} already. Use `inkgate station change`, or revoke it "
                "to add it afresh."
            )
        refuse_lookalike("station", name, work.sql.scalars(select(RegisteredStation.name)).all())
    create_account(store.settings, name, password)
    with store.write() as work:
        fresh = {"revoked": False, "added_at": work.now, "last_seen_at": None}
        station = work.sql.merge(RegisteredStation(name=name, **columns, **fresh))
        follow_station(work, name, station.site)
        work.audit(actor.name, "added a station", detail=f"{name} at {station.site}", place=station)
    nodes = [urlsplit(url) for url in broker.urls]
    hosts = addresses or [node.netloc.rpartition("@")[2] for node in nodes]
    login = f"{quote(name, safe='')}:{password}"
    urls = [f"{nodes[0].scheme}://{login}@{host}{nodes[0].path}" for host in hosts]
    return StationFile(station=name, urls=urls, ca=broker.ca, key=store.vault.public_key().hex())


def change_station(
    store: Store, actor: Actor, name: str, settings: StationSettings, seen: str | None = None
) -> StationView:
    """Changes the settings that are given. The station's file keeps working.

    `seen` is the version that a form was filled in from, which must still be the present one.
    """
    actor.require_administrator("change a station")
    wanted = _as_columns(store, settings.model_dump(exclude_unset=True))
    with store.write() as work:
        work.advisory_lock("stations")
        station = active_station(work, actor, name)
        changes = {key: value for key, value in wanted.items() if getattr(station, key) != value}
        if changes and seen not in (None, StationView.model_validate(station).version):
            raise Refusal("Someone changed these settings meanwhile. Here they are now.", "stale")
        for key, value in changes.items():
            setattr(station, key, value)
        if changes:
            follow_station(work, name, station.site)
            told = (f"{key.replace('_', ' ')} to {value}" for key, value in changes.items())
            work.audit(actor.name, "changed a station", detail=", ".join(told), place=station)
        return StationView.model_validate(station)


def revoke_station(store: Store, actor: Actor, name: str) -> None:
    if name == LOCAL_STATION:
        raise Refusal(f"{LOCAL_STATION} is the command line's own station, and has no account.")
    # The record comes first: ingest then refuses the station even if the broker is out of reach.
    with store.write() as work:
        station = _visible_station(work, actor, name)
        station.revoked = True
        work.sql.execute(delete(Token).where(Token.station == name))
        work.audit(actor.name, "revoked a station", detail=name, place=station)
        work.after_commit.append(partial(delete_account, store.settings, name))
        note_revocation(work, Revoked.STATION, name)


def list_stations(
    store: Store, actor: Actor, search: str = "", after: str = "", limit: int | None = None
) -> list[StationView]:
    query = select(RegisteredStation).where(
        actor.may_see(RegisteredStation), RegisteredStation.name > after
    )
    with store.read() as work:
        found = work.sql.scalars(
            query.order_by(RegisteredStation.name).limit(None if search else limit)
        )
        matching = (station for station in found if folded(search) in folded(station.name))
        return [StationView.model_validate(station) for station in islice(matching, limit)]


def describe_station(store: Store, actor: Actor, name: str) -> StationView:
    with store.read() as work:
        return StationView.model_validate(_visible_station(work, actor, name))


def active_station(work: Work, actor: Actor, name: str) -> RegisteredStation:
    station = _visible_station(work, actor, name)
    if station.revoked:
        raise Refusal(f"The station {name} was revoked.")
    return station


def _visible_station(work: Work, actor: Actor, name: str) -> RegisteredStation:
    station = actor.get(work, RegisteredStation, checked("station", NAME, name))
    if station is None:
        raise NotFound(f"There is no station {name}.")
    return station


def _as_columns(store: Store, settings: dict[str, Any]) -> dict[str, Any]:
    """Checks some of a station's settings, and returns them as they are stored."""
    if "site" in settings:
        checked_site(store, settings["site"])
    parse_field(settings.get("field"))
    return {name: None if value == "" else value for name, value in settings.items()}
