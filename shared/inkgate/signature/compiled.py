"""Loops that are written in Python and compiled by Numba, when the package is built.

Numba is loaded at the first call, so a process that never runs the engine does not pay for it.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Loop = TypeVar("Loop", bound=Callable[..., Any])
Element = TypeVar("Element", bound=np.generic)

# Numba needs each array's number of axes as well as its type.
Row = Annotated[NDArray[Element], 1]
Table = Annotated[NDArray[Element], 2]
Stack = Annotated[NDArray[Element], 3]

LOOPS: dict[Callable[..., Any], bool] = {}  # and whether each one's indices are checked
HELPERS: list[Callable[..., Any]] = []


def compiled(loop: Loop) -> Loop:
    """It is compiled for its annotations and no other types, and may not change its arguments."""
    LOOPS.setdefault(loop, True)

    @wraps(loop)
    def call(*values: Any) -> Any:
        plain = [np.ascontiguousarray(v) if isinstance(v, np.ndarray) else v for v in values]
        return _machine_code(loop)(*plain)

    return cast(Loop, call)


def vectorised(loop: Loop) -> Loop:
    """With no checks of indices, which rule out vector code. None may come from an image."""
    LOOPS[loop] = False
    return compiled(loop)


def helper(function: Loop) -> Loop:
    """Compiled loops may call it."""
    HELPERS.append(function)
    return function


def load_loops() -> None:
    """Ahead of the first capture. In a checkout, it compiles them again if the engine changed."""
    for loop in LOOPS:
        _machine_code(loop)


@cache
def _machine_code(loop: Callable[..., Any]) -> Any:
    from inkgate.signature.compiler import machine_code

    return machine_code(loop, checked=LOOPS[loop])
