"""Tokens for the HTTP API."""

from collections.abc import Sequence
from datetime import datetime
from secrets import token_urlsafe

from pydantic import BaseModel
from sqlalchemy import select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.access.sites import checked_site
from inkgate.operations.actor import Actor
from inkgate.operations.fleet.stations import active_station
from inkgate.protocol.fields import NAME, checked
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.tables import Token
from inkgate.store.work import Store
from inkgate.vocabulary import Scope

# The first two act on a subject, who belongs to no site. The last has its station's.
_OF_NO_SITE = {Scope.ERASE, Scope.IMPORTS, Scope.CAPTURES}


class TokenView(BaseModel, from_attributes=True):
    name: str
    scopes: list[Scope]
    station: str | None
    created_at: datetime
    sites: list[str] | None

    @property
    def actor(self) -> Actor:
        return Actor(f"token {self.name}", tuple(self.sites) if self.sites else None)


def add_token(
    store: Store,
    actor: Actor,
    name: str,
    scopes: Sequence[Scope],
    station: str | None = None,
    sites: Sequence[str] = (),
) -> str:
    """Adds a token and returns its secret, which is not kept. With no `sites`, it sees all."""
    checked("token", NAME, name)
    # A station must not be able to open its own enrolments or read scores.
    if (Scope.CAPTURES in scopes or station) and not (station and set(scopes) == {Scope.CAPTURES}):
        raise Refusal("A token for captures names its station, and has no other scope.")
    if sites and (everywhere := _OF_NO_SITE.intersection(scopes)):
        raise Refusal(f"A token with the scope {min(everywhere)} cannot be limited to sites.")
    sites = [checked_site(store, site) for site in sites]
    secret = f"inkgate_{token_urlsafe(32)}"
    with store.write() as work:
        if work.sql.get(Token, name):
            raise Refusal(f"There is a token {name} already.")
        if station:
            active_station(work, actor, station)
        work.sql.add(
            Token(
                name=name,
                secret_hash=digest_of(secret),
                scopes=list(scopes),
                station=station,
                sites=sites or None,
                created_at=work.now,
            )
        )
        reach = f" at {', '.join(sites)}" if sites else ""
        work.audit(actor.name, "added a token", detail=f"{name}: {', '.join(scopes)}{reach}")
    return secret


def revoke_token(store: Store, actor: Actor, name: str) -> None:
    with store.write() as work:
        token = work.sql.get(Token, checked("token", NAME, name))
        if token is None:
            raise NotFound(f"There is no token {name}.")
        work.sql.delete(token)
        note_revocation(work, Revoked.TOKEN, token.secret_hash)
        work.audit(actor.name, "revoked a token", detail=name)


def list_tokens(store: Store) -> list[TokenView]:
    with store.read() as work:
        found = work.sql.scalars(select(Token).order_by(Token.name))
        return [TokenView.model_validate(token) for token in found]


def token_for(store: Store, secret: str) -> TokenView | None:
    with store.read() as work:
        token = work.sql.scalar(select(Token).where(Token.secret_hash == digest_of(secret)))
        return TokenView.model_validate(token) if token else None
