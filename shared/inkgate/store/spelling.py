"""Ids that look the same and are not: outer spaces, and Unicode's several forms of one letter."""

import unicodedata


def plain(text: str) -> str:
    """Two ids with the same plain form cannot be told apart on a screen."""
    return unicodedata.normalize("NFKC", text).strip()


def folded(text: str) -> str:
    """For searching, whatever the case. SQLite's own comparison knows only ASCII's."""
    return plain(plain(text).casefold())
