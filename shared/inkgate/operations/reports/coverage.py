"""Which visits a report is about."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, select

from inkgate.errors import BadInput
from inkgate.operations.actor import Actor
from inkgate.signature import ENGINE_VERSION, Profile
from inkgate.store.figures import ENDINGS
from inkgate.store.tables import Decision, StoredVisit


@dataclass(frozen=True)
class Coverage:
    """A period and a place, within what the actor may see. `until` is the first moment left out."""

    actor: Actor
    since: datetime | None = None
    until: datetime | None = None
    site: str | None = None
    station: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.until <= self.since:
            raise BadInput("The period ends before it begins.", "bad_period")

    def visits(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).select_from(StoredVisit).where(self._within())

    def first_looks(self, profile: Profile, *columns: Any) -> Select[*tuple[Any, ...]]:
        """Selects from each visit with its first look, if that is on the profile's scale."""
        first = (Decision.id == StoredVisit.id) & (Decision.look == 1)
        return self.visits(*columns).join(Decision, first & on_the_scale_of(profile))

    def _within(self) -> ColumnElement[bool]:
        actor = self.actor.narrowed_to(self.site) if self.site else self.actor
        conditions = [actor.may_see(StoredVisit), StoredVisit.result.in_(ENDINGS)]
        if self.since:
            conditions.append(StoredVisit.began_at >= self.since)
        if self.until:
            conditions.append(StoredVisit.began_at < self.until)
        if self.station:
            conditions.append(StoredVisit.station == self.station)
        return and_(*conditions)


def on_the_scale_of(profile: Profile) -> ColumnElement[bool]:
    """Returns the condition for scores of this matcher and engine, which its thresholds fit."""
    return (Decision.matcher == profile.matcher) & (Decision.engine_version == ENGINE_VERSION)
