"""Adding, listing and revoking stations."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from secrets import token_urlsafe
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.broker_accounts import create_account, delete_account
from inkgate.protocol.fields import IDENTIFIER, NAME, checked, parse_field
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.runtime.broker import Broker
from inkgate.station.credentials import StationFile
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.tables import RegisteredStation, Token
from inkgate.store.work import Store, Work
from inkgate.vocabulary import DEFAULT_SITE, Risk


class StationView(BaseModel, from_attributes=True):
    station: str = Field(validation_alias="name")
    site: str
    risk_floor: Risk
    field: str | None
    unlimited: bool
    revoked: bool
    last_seen_at: datetime | None


def add_station(
    store: Store,
    actor: Actor,
    name: str,
    site: str = DEFAULT_SITE,
    risk_floor: Risk = Risk.LOW,
    field: str | None = None,
    addresses: Sequence[str] = (),
    unlimited: bool = False,
) -> StationFile:
    """`addresses` are the broker's HOST:PORT as stations reach it, if not as the services do."""
    checked("station", NAME, name)
    checked("site", IDENTIFIER, site)
    parse_field(field)
    broker, password = Broker.of(store.settings), token_urlsafe(24)
    with store.read() as work:
        if (known := work.sql.get(RegisteredStation, name)) and not known.revoked:
            raise Refusal(f"There is a station {name} already. Revoke it to add it afresh.")
    create_account(store.settings, name, password)
    with store.write() as work:
        station = RegisteredStation(
            name=name,
            site=site,
            risk_floor=risk_floor,
            field=field,
            revoked=False,
            unlimited=unlimited,
        )
        work.sql.merge(station)
        work.audit(actor.name, "added a station", detail=f"{name} at {site}")
    nodes = [urlsplit(url) for url in broker.urls]
    hosts = addresses or [node.netloc.rpartition("@")[2] for node in nodes]
    login = f"{quote(name, safe='')}:{password}"
    urls = [f"{nodes[0].scheme}://{login}@{host}{nodes[0].path}" for host in hosts]
    return StationFile(station=name, urls=urls, ca=broker.ca, key=store.vault.public_key().hex())


def revoke_station(store: Store, actor: Actor, name: str) -> None:
    if name == LOCAL_STATION:
        raise Refusal(f"{LOCAL_STATION} is the command line's own station, and has no account.")
    # The record comes first: ingest then refuses the station even if the broker is out of reach.
    with store.write() as work:
        _visible_station(work, actor, name).revoked = True
        work.sql.execute(delete(Token).where(Token.station == name))
        work.audit(actor.name, "revoked a station", detail=name)
        work.after_commit.append(partial(delete_account, store.settings, name))
        note_revocation(work, Revoked.STATION, name)


def list_stations(
    store: Store, actor: Actor, search: str = "", after: str = "", limit: int | None = None
) -> list[StationView]:
    query = select(RegisteredStation).where(
        actor.within(RegisteredStation.site), RegisteredStation.name > after
    )
    if search:
        query = query.where(RegisteredStation.name.icontains(search, autoescape=True))
    with store.read() as work:
        found = work.sql.scalars(query.order_by(RegisteredStation.name).limit(limit))
        return [StationView.model_validate(station) for station in found]


def describe_station(store: Store, actor: Actor, name: str) -> StationView:
    with store.read() as work:
        return StationView.model_validate(_visible_station(work, actor, name))


def active_station(work: Work, actor: Actor, name: str) -> RegisteredStation:
    station = _visible_station(work, actor, name)
    if station.revoked:
        raise Refusal(f"The station {name} was revoked.")
    return station


def _visible_station(work: Work, actor: Actor, name: str) -> RegisteredStation:
    station = work.sql.get(RegisteredStation, checked("station", NAME, name))
    if station is None or not actor.sees(station.site):
        raise NotFound(f"There is no station {name}.")
    return station
