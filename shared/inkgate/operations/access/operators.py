"""Operators' accounts and logins."""

from collections.abc import Sequence
from datetime import timedelta
from secrets import token_urlsafe

from pydantic import BaseModel
from sqlalchemy import delete, select

from inkgate.errors import Forbidden, NotFound, Refusal
from inkgate.operations.access.passwords import digest_of, hash_password, password_matches
from inkgate.operations.access.sites import checked_site
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, NAME, checked
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.spelling import refuse_lookalike
from inkgate.store.tables import Login, Operator, Role
from inkgate.store.work import Store, Work

FIRST_ADMINISTRATOR = "admin"
MIN_PASSWORD_LENGTH = 12
MAX_FAILED_LOGINS = 5
LOGIN_LIFE = timedelta(hours=12)
_LOCKOUT = timedelta(minutes=15)


class OperatorView(BaseModel, from_attributes=True):
    name: str
    role: Role
    sites: list[str]


def add_operator(store: Store, actor: Actor, name: str, role: Role, sites: Sequence[str]) -> str:
    """Adds an operator, and returns their password, which is not kept."""
    checked("operator", NAME, name)
    if role is Role.OPERATOR and not sites:
        raise Refusal("An operator needs at least one site.")
    sites = [checked_site(store, site) for site in sites]
    with store.write() as work:
        if work.sql.get(Operator, name):
            raise Refusal(f"There is an operator {name} already.")
        refuse_lookalike("operator", name, work.sql.scalars(select(Operator.name)).all())
        operator = Operator(name=name, role=role, sites=sites)
        password = _set_password(work, operator, token_urlsafe(15))
        work.sql.add(operator)
        work.audit(actor.name, f"added an {role}", detail=name)
    return password


def first_administrator(store: Store) -> str | None:
    """Adds an administrator if there is no operator yet, and returns the password."""
    if list_operators(store):
        return None
    return add_operator(
        store, Actor.administrator("first start"), FIRST_ADMINISTRATOR, Role.ADMINISTRATOR, []
    )


def list_operators(store: Store) -> list[OperatorView]:
    with store.read() as work:
        found = work.sql.scalars(select(Operator).order_by(Operator.name))
        return [OperatorView.model_validate(operator) for operator in found]


def remove_operator(store: Store, actor: Actor, name: str) -> None:
    """Deletes an account and its logins. Someone who signed on has only logins to end."""
    with store.write() as work:
        logins = delete(Login).filter_by(operator=checked("operator", IDENTIFIER, name))
        ended, account = work.connection.execute(logins).rowcount, work.sql.get(Operator, name)
        if account or not ended:
            work.sql.delete(_existing(work, name))
        note_revocation(work, Revoked.OPERATOR, name)
        work.audit(actor.name, "removed an operator", detail=name)


def reset_password(store: Store, actor: Actor, name: str) -> str:
    with store.write() as work:
        work.audit(actor.name, "reset a password", detail=name)
        return _set_password(work, _existing(work, name), token_urlsafe(15))


def change_password(store: Store, name: str, current: str, new: str) -> None:
    """Changes an operator's own password, and ends all their logins."""
    if len(new) < MIN_PASSWORD_LENGTH:
        raise Refusal(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    _check_password(store, name, current, "The current password is wrong.")
    with store.write() as work:
        _set_password(work, _existing(work, name), new)
        work.audit(name, "changed their password")


def log_in(store: Store, name: str, password: str) -> str:
    """Checks a password, and returns the secret for the login's cookie."""
    _check_password(store, name, password, "The name or password is wrong.")
    with store.write() as work:
        _existing(work, name).failed_logins = 0
        work.audit(name, "logged in")
        return begin_login(work, name)


def begin_login(
    work: Work,
    name: str,
    role: Role | None = None,
    sites: list[str] | None = None,
    person_id: str | None = None,
) -> str:
    """Adds a login and returns its secret. With no `role`, the account's rights apply."""
    secret = token_urlsafe(32)
    login = Login(secret_hash=digest_of(secret), operator=name, role=role, sites=sites)
    login.expires_at, login.person_id = work.now + LOGIN_LIFE, person_id
    work.sql.add(login)
    return secret


def has_password(store: Store, secret: str) -> bool:
    """Whether a login has an account here. Someone who signed on has none."""
    with store.read() as work:
        login = work.sql.get(Login, digest_of(secret))
        return login is not None and login.role is None


def log_out(store: Store, actor: Actor, secret: str) -> None:
    with store.write() as work:
        work.sql.execute(delete(Login).where(Login.secret_hash == digest_of(secret)))
        work.audit(actor.name, "logged out")


def logged_in(store: Store, secret: str) -> Actor | None:
    with store.read() as work:
        login = work.sql.get(Login, digest_of(secret))
        if login is None or login.expires_at <= work.now:
            return None
        rights = login if login.role else work.sql.get_one(Operator, login.operator)
        everywhere = rights.role is Role.ADMINISTRATOR
        sites = None if everywhere else tuple(rights.sites or ())
        return Actor(login.operator, sites, login.person_id)


def _check_password(store: Store, name: str, password: str, refusal: str) -> None:
    stored = _count_attempt(store, name)
    if password_matches(password, stored):
        return
    if stored:
        with store.write() as work:
            work.audit(name, "gave a wrong password")
    raise Forbidden(
        f"{refusal} After {MAX_FAILED_LOGINS} wrong tries, "
        f"an account is locked for {_LOCKOUT.seconds // 60} minutes."
    )


def _count_attempt(store: Store, name: str) -> str | None:
    """Counts a try before it is checked, so parallel ones gain nothing. Returns the hash."""
    with store.write() as work:
        operator = work.sql.get(Operator, checked("name", NAME, name), with_for_update=True)
        if operator is None:
            return None
        if operator.last_failed_at and work.now - operator.last_failed_at > _LOCKOUT:
            operator.failed_logins = 0
        if operator.failed_logins >= MAX_FAILED_LOGINS:
            return None
        operator.failed_logins += 1
        operator.last_failed_at = work.now
        return operator.password_hash


def _set_password(work: Work, operator: Operator, password: str) -> str:
    operator.password_hash = hash_password(password)
    operator.failed_logins = 0
    work.sql.execute(delete(Login).where(Login.operator == operator.name))
    return password


def _existing(work: Work, name: str) -> Operator:
    operator = work.sql.get(Operator, checked("operator", NAME, name))
    if operator is None:
        raise NotFound(f"There is no operator {name}.")
    return operator
