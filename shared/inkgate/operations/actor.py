"""Who is acting, and how far they may see."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import InstrumentedAttribute

from inkgate.errors import Forbidden


@dataclass(frozen=True)
class Actor:
    name: str
    sites: tuple[str, ...] | None = ()

    @classmethod
    def administrator(cls, name: str) -> Self:
        """Sees every site, as a host system and the command line do too."""
        return cls(name, None)

    @property
    def is_administrator(self) -> bool:
        return self.sites is None

    def sees(self, site: str | None) -> bool:
        return self.sites is None or site in self.sites

    def within(
        self, site: InstrumentedAttribute[str] | InstrumentedAttribute[str | None]
    ) -> ColumnElement[bool]:
        return true() if self.sites is None else site.in_(self.sites)

    def require_administrator(self, action: str) -> None:
        if not self.is_administrator:
            raise Forbidden(f"Only an administrator may {action}.")
