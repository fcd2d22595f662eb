"""Keeps the engine's long work out of transactions, where it would hold up other writers.

A transaction that needs such a result is rolled back, and is run again once it has been computed.
Results are kept by their inputs, so one is never used for references that changed meanwhile.
"""

import pickle
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Twice what any operation needs. Past it the inputs keep changing, and only the lock stops that.
_MAX_RESULTS = 16

_results: ContextVar[dict[bytes, Any] | None] = ContextVar("results", default=None)


class _Needed(Exception):
    def __init__(self, key: bytes, compute: Callable[[], object]) -> None:
        self.key, self.compute = key, compute


def computed(function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """The result of a pure function. Outside a `restartable` operation, it is simply called."""
    compute, results = partial(function, *arguments, **options), _results.get()
    if results is None:
        return compute()
    if (key := pickle.dumps(compute)) not in results:
        raise _Needed(key, compute)
    result: T = results[key]
    return result


def restartable(operation: Callable[P, T]) -> Callable[P, T]:
    """For an operation that does nothing lasting before its one transaction commits."""

    @wraps(operation)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        results: dict[bytes, Any] = {}
        while len(results) < _MAX_RESULTS:
            with_results = _results.set(results)
            try:
                return operation(*arguments, **options)
            except _Needed as missing:
                key, compute = missing.key, missing.compute
            finally:
                _results.reset(with_results)
            results[key] = compute()
        return operation(*arguments, **options)

    return run
