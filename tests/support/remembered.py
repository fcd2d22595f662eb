"""The engine's answers for inputs that it has had before.

Most tests at a counter begin by enrolling the same five slips. These steps are pure functions of
a file or of inks, so each input is worked out once in a process, by the real engine.
"""

from functools import cache, lru_cache
from types import SimpleNamespace

from inkgate.enrolment_model import handler as enrolling
from inkgate.runtime.reader import readers
from inkgate.scanner_ingest import handler as ingesting
from inkgate.signature import Ink


def _by_inks(check):
    @cache
    def of_packed(*inks):
        return check(list(map(Ink.from_bytes, inks)))

    return lambda inks: list(of_packed(*(ink.to_bytes() for ink in inks)))


_READERS = SimpleNamespace(read=lru_cache(64)(lambda *request: readers().read(*request)))
_CHECKS = {name: _by_inks(getattr(enrolling, name)) for name in ("with_print", "strangers")}


def install(monkeypatch):
    monkeypatch.setattr(ingesting, "readers", lambda: _READERS)
    for name, check in _CHECKS.items():
        monkeypatch.setattr(enrolling, name, check)
