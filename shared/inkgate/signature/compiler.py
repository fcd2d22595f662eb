"""Numba, set to keep its machine code inside the package, where the build leaves it.

This reaches past Numba's public interface, so pyproject.toml pins its version.
"""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_features
from numba.core import caching
from numba.core.runtime import rtsys

from inkgate.signature.compiled import HELPERS

_ENGINE = Path(__file__).parent
_OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# A class of processors, so that an image built on one machine runs on the next.
_PROCESSOR = "x86-64-v3" if get_host_cpu_features().get("avx2") else "generic"
_BUILD = f"{_PROCESSOR}-{sys.implementation.cache_tag}-numba-{numba.__version__}"
# Loops take in constants and helpers from other files, whose changes Numba would not notice.
_SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(_ENGINE.rglob("*.py"))))).digest()

numba.config.CPU_NAME, numba.config.CPU_FEATURES = _PROCESSOR, ""
for _helper in HELPERS:
    numba.extending.register_jitable(boundscheck=True, **_OPTIONS)(_helper)


class _InPackage(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(_ENGINE / "machine_code" / _BUILD)

    def ensure_cache_path(self) -> None:
        """Numba's own also tries to write there, which a container does not allow."""
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> bytes:
        return _SOURCE

    def get_disambiguator(self) -> str:
        return "loop"


class _Cache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = _InPackage, caching.UserWideCacheLocator

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that compiling needs, which doubles the time to start."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def machine_code(loop: Callable[..., Any], checked: bool) -> Any:
    hints = get_type_hints(loop, include_extras=True)
    dispatcher = numba.njit(nogil=True, boundscheck=checked, **_OPTIONS)(loop)
    dispatcher._cache = _Cache(loop)
    dispatcher.compile(tuple(_type_of(hint) for name, hint in hints.items() if name != "return"))
    dispatcher.disable_compile()
    return dispatcher


def _type_of(hint: Any) -> Any:
    if not get_args(hint):
        return numba.from_dtype(np.dtype(hint))
    array, axes = get_args(hint)
    (element,) = get_args(get_args(array)[1])
    return numba.types.Array(numba.from_dtype(element), axes, "C", readonly=True)
