"""The sites in use. Each is only a name, which stations, operators and tokens must spell alike."""

from sqlalchemy import select

from inkgate.errors import Refusal
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.store.spelling import folded
from inkgate.store.tables import Login, Operator, RegisteredStation, Token
from inkgate.store.work import Store


def known_sites(store: Store) -> list[str]:
    with store.read() as work:
        sites = set(work.sql.scalars(select(RegisteredStation.site).distinct()))
        for column in (Operator.sites, Login.sites, Token.sites):
            sites.update(site for each in work.sql.scalars(select(column)) for site in each or ())
    return sorted(sites, key=folded)


def checked_site(store: Store, site: str) -> str:
    """Refuses a second spelling of a site, which none of the first's operators would see."""
    checked("site", IDENTIFIER, site)
    alike = [each for each in known_sites(store) if folded(each) == folded(site)]
    if alike and site not in alike:
        raise Refusal(
            f'"{site}" would be another site than "{alike[0]}", which exists. Spell it that way.',
            "lookalike_site",
        )
    return site
