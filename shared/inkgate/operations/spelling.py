"""From what a person typed or pasted to the id that they meant."""

import unicodedata
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from inkgate.store.spelling import folded
from inkgate.store.tables import AuditEntry, Decision, Operator, RegisteredStation, Subject
from inkgate.store.work import Store

Kind = Literal["subject", "station", "site", "person", "transaction"]

_NAMED_IN: dict[Kind, InstrumentedAttribute[Any]] = {
    "subject": Subject.id,
    "station": RegisteredStation.name,
    "site": RegisteredStation.site,
    "person": Operator.name,
}
_SOUGHT_IN: dict[Kind, list[InstrumentedAttribute[Any]]] = {
    "station": [RegisteredStation.name],
    "subject": [Subject.id, Decision.subject],
    "person": [AuditEntry.actor],
    "transaction": [Decision.transaction],
}


def meant(store: Store, kind: Kind, typed: str) -> str:
    """Returns the name that was meant, whether or not it is on record."""
    return _as_stored(store, _NAMED_IN[kind], typed)


def sought(store: Store, kind: Kind, typed: str) -> str:
    """Returns the name that a filter means, which may be on record in another case."""
    columns = _SOUGHT_IN[kind]
    for column in columns:
        text = _as_stored(store, column, typed)
        if not text or store.row(select(column).where(column == text).limit(1)):
            return text
    # SQL knows the case of ASCII's letters only, so any other stands for whatever is there.
    like = "".join(c if c.isascii() and c.isalnum() else "_" for c in text)
    with store.read() as work:
        for column in columns:
            alike = column.ilike(like) | column.ilike(f"{like} via %")
            for each in work.sql.scalars(select(column).where(alike).distinct()):
                name: str = each.partition(" via ")[0] if kind == "person" else each
                if folded(name) == folded(text):
                    return name
    return text


def _as_stored(store: Store, column: InstrumentedAttribute[Any], typed: str) -> str:
    """Returns the spelling that is on record, or else the text trimmed and composed."""
    trimmed = typed.strip()
    composed, decomposed = (unicodedata.normalize(form, trimmed) for form in ("NFC", "NFD"))
    for spelling in dict.fromkeys([typed, trimmed, composed, decomposed] if trimmed else []):
        if store.row(select(column).where(column == spelling).limit(1)):
            return spelling
    return composed
