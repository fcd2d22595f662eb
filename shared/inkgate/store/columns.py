"""How Python values are stored, alike in SQLite and PostgreSQL."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    Enum,
    Index,
    Integer,
    MetaData,
    Row,
    TypeDecorator,
    text,
)
from sqlalchemy.orm import DeclarativeBase

AnyRow = Row[*tuple[Any, ...]]


class UtcTime(TypeDecorator[datetime]):
    """A time that is always read in UTC. SQLite forgets zones, and PostgreSQL uses its own."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcTime,
        float: Double,
        # SQLite numbers rows by itself only for a column declared INTEGER.
        int: BigInteger().with_variant(Integer, "sqlite"),
        list[str]: JSON,
        StrEnum: Enum(
            StrEnum,
            native_enum=False,
            length=32,
            values_callable=lambda kind: [member.value for member in kind],
        ),
    }


def index_where_set(column: str, *then: str) -> Index:
    """A partial index, which leaves out the rows where its first column is null."""
    is_set = text(f"{column} IS NOT NULL")
    return Index(None, column, *then, sqlite_where=is_set, postgresql_where=is_set)
