"""Logging in on an OpenID provider's word. Such an operator has a login, and no account."""

from collections.abc import Mapping
from typing import Any

from inkgate.errors import Forbidden
from inkgate.operations.access.operators import begin_login
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.runtime.settings import Settings
from inkgate.store.tables import Role
from inkgate.store.work import Store


def sign_on(store: Store, claims: Mapping[str, Any]) -> str:
    """Logs in on claims that have been verified, and returns the secret for the cookie."""
    settings = store.settings
    names = _claim(claims, settings.oidc_name_claim)
    if len(names) != 1:
        raise Forbidden(f"The provider did not give the claim {settings.oidc_name_claim}.")
    name = checked("name", IDENTIFIER, names[0])
    roles = _claim(claims, settings.oidc_roles_claim)
    sites = [
        checked("site", IDENTIFIER, each) for each in _claim(claims, settings.oidc_sites_claim)
    ]
    # People can change their names at the provider. OpenID Connect keeps only these two stable.
    person_id = f"{settings.oidc_issuer} {claims['sub']}"
    with store.write() as work:
        if settings.oidc_administrator_role in roles:
            work.audit(name, "signed on", detail=f"{claims['sub']}: administrator")
            return begin_login(work, name, Role.ADMINISTRATOR, [], person_id)
        if settings.oidc_operator_role in roles and sites:
            work.audit(name, "signed on", detail=f"{claims['sub']}: operator at {', '.join(sites)}")
            return begin_login(work, name, Role.OPERATOR, sites, person_id)
        work.audit(name, "was refused sign-on", detail=claims["sub"])
    raise Forbidden(
        f"{name} has no access here. That takes the role {settings.oidc_operator_role} and a "
        f"site, or the role {settings.oidc_administrator_role}. {_why_missing(settings, claims)}"
    )


def missing_claims(settings: Settings, claims: Mapping[str, Any]) -> list[str]:
    """Returns the claims that a sign-on needs and these lack. An administrator needs no sites."""
    needed = [settings.oidc_name_claim, settings.oidc_roles_claim]
    if settings.oidc_administrator_role not in _claim(claims, settings.oidc_roles_claim):
        needed.append(settings.oidc_sites_claim)
    return [name for name in dict.fromkeys(needed) if not _claim(claims, name)]


def _why_missing(settings: Settings, claims: Mapping[str, Any]) -> str:
    missing = missing_claims(settings, claims)
    # Entra's groups overage: past 200 groups, the token only says where they could be fetched.
    if "groups" in missing and _claim(claims, "_claim_names.groups"):
        return (
            "The provider left out their groups, since they are in too many (a groups overage). "
            "Have it send only the groups assigned to this application, or use app roles."
        )
    return f"The provider gave no claim {' or '.join(missing)}." if missing else ""


def _claim(claims: Mapping[str, Any], name: str) -> list[str]:
    """Returns a claim's values as text. Dots lead into a claim, unless one has that very name."""
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, Mapping) else None
    values = found if isinstance(found, list) else [found]
    return [str(each) for each in values if each != "" and type(each) in (str, int)]
