"""Addresses within the console."""

import re
from urllib.parse import urlencode

# Browsers take a second slash or a backslash for the start of another host, and skip tabs.
_LOCAL = re.compile(r"/(?![/\\])[!-~]*")


def link(path: str, **query: object) -> str:
    """Returns an address. Names go in the query, where a slash or two dots are only text."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def local(address: str) -> str:
    """Returns an address that came with a request if it leads into the console, else "/"."""
    return address if _LOCAL.fullmatch(address) else "/"
