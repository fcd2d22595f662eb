"""Paging and filtering the console's lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field

from inkgate.console.parameters import PAGE_LENGTH
from inkgate.operations.spelling import sought
from inkgate.store.work import Store

Row = TypeVar("Row")

# One more than is shown, to know whether there is a next page.
FETCHED = PAGE_LENGTH + 1
DAY = 24, timedelta(hours=1)
MONTH = 30, timedelta(days=1)


@dataclass(frozen=True)
class Page(Generic[Row]):
    fetched: Sequence[Row]

    @property
    def rows(self) -> Sequence[Row]:
        return self.fetched[:PAGE_LENGTH]

    @property
    def more(self) -> bool:
        return len(self.fetched) > PAGE_LENGTH


def _day(clock: str) -> BeforeValidator:
    """Reads a bare date as this time of day in UTC. The pages' script adds the local zone."""

    def as_moment(text: str | None) -> str | None:
        return f"{text}T{clock}Z" if text and "T" not in text else text or None

    return BeforeValidator(as_moment)


def _in_range(moment: datetime | None) -> datetime | None:
    if moment and not 1970 <= moment.year < 9999:
        raise ValueError("must have a year from 1970 on, in four digits")
    return moment


Box = Annotated[str, Field(max_length=512, pattern=r"^[^\x00]*$")]
Moment = Annotated[AwareDatetime | None, AfterValidator(_in_range)]


class Filters(BaseModel):
    """What the Log and the audit trail can both be searched by. A box left empty is no filter."""

    since: Annotated[Moment, _day("00:00:00")] = None
    until: Annotated[Moment, _day("23:59:59.999999")] = None
    station: Box = ""
    subject: Box = ""
    person: Box = ""

    def wanted(self, store: Store) -> dict[str, Any]:
        return {
            "since": self.since,
            "until": self.until,
            "station": sought(store, "station", self.station) or None,
            "subject": sought(store, "subject", self.subject) or None,
            "person": sought(store, "person", self.person) or None,
        }

    @property
    def given(self) -> dict[str, str]:
        """The filters that are filled in, for a link that keeps them."""
        values = self.model_dump(mode="json", exclude={"before"})
        return {name: value for name, value in values.items() if value}
