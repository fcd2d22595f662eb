"""Ids that look the same and are not: outer spaces, and Unicode's several forms of one letter."""

import unicodedata
from collections.abc import Iterable

from inkgate.errors import Refusal


def plain(text: str) -> str:
    """Returns an id's normal form. Two ids that share it cannot be told apart on a screen."""
    return unicodedata.normalize("NFKC", text).strip()


def folded(text: str) -> str:
    """Returns an id's form for searching in any case. SQLite itself folds only ASCII."""
    return plain(plain(text).casefold())


def lookalike(name: str, stored: Iterable[str]) -> str | None:
    return next((each for each in stored if each != name and plain(each) == plain(name)), None)


def refuse_lookalike(kind: str, name: str, stored: Iterable[str]) -> None:
    if twin := lookalike(name, stored):
        raise Refusal(
            f'The {kind} "{twin}" exists already. This id differs from it only by outer spaces or '
            "Unicode form, so nobody could tell the two apart.",
            f"lookalike_{kind}",
        )
