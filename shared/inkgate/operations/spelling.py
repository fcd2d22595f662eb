"""From what a person typed or pasted to the id that they meant."""

import unicodedata
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from inkgate.store.tables import Decision, Operator, RegisteredStation, Subject
from inkgate.store.work import Store


def subject_meant(store: Store, typed: str) -> str:
    return _meant(store, Subject.id, typed)


def station_meant(store: Store, typed: str) -> str:
    return _meant(store, RegisteredStation.name, typed)


def person_meant(store: Store, typed: str) -> str:
    return _meant(store, Operator.name, typed)


def site_meant(store: Store, typed: str) -> str:
    return _meant(store, RegisteredStation.site, typed)


def transaction_meant(store: Store, typed: str) -> str:
    return _meant(store, Decision.transaction, typed)


def _meant(store: Store, column: InstrumentedAttribute[Any], typed: str) -> str:
    """Trimmed and composed, unless another spelling is on record: stored ids keep working."""
    trimmed = typed.strip()
    composed, decomposed = (unicodedata.normalize(form, trimmed) for form in ("NFC", "NFD"))
    for spelling in dict.fromkeys([typed, trimmed, composed, decomposed] if trimmed else []):
        if store.row(select(column).where(column == spelling).limit(1)):
            return spelling
    return composed
