"""Suits glibc's allocator to a stream of images. Elsewhere this does nothing."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_WORKING_BYTES = 16 * 2**20
# About forty usual scans.
_TIDY_AFTER_BYTES = 2**20

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_working_memory() -> None:
    """Else each capture's arrays go back to the system, and cost hundreds of page faults anew."""
    if _libc:
        _libc.mallopt(_M_TRIM_THRESHOLD, _WORKING_BYTES)
        _libc.mallopt(_M_MMAP_THRESHOLD, _WORKING_BYTES)


class Heap:
    """Images of ever different sizes leave holes, which glibc keeps unless it is asked."""

    def __init__(self) -> None:
        self._handled_bytes = 0

    def tidy_after(self, message_bytes: int) -> None:
        self._handled_bytes += message_bytes
        if _libc and self._handled_bytes > _TIDY_AFTER_BYTES:
            self._handled_bytes = 0
            _libc.malloc_trim(0)
