"""Reads untrusted files in a confined child process, within limits on time and memory.

Nothing that can be seen in a file bounds the cost of decoding it, so the cost is watched. One
process imports the engine and does nothing but fork readers: a reader that had to be killed is
replaced in milliseconds. This side imports no engine, so a command can start that process first.
"""

import os
import select
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import IO

import msgpack
import psutil

from inkgate.errors import Outage
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle

# Processor time, not the clock's, so that a busy machine refuses no file that an idle one reads.
MAX_CPU_SECONDS = 4
# Resident memory. A limit on address space would count what libraries reserve and never touch,
# and PDFium leaves out a picture that it cannot allocate.
MAX_MEMORY_BYTES = 700 * 2**20

# A reader that has grown past this is replaced, so that no file is charged for an earlier one.
_RESTING_BYTES = 250 * 2**20
_POLL_SECONDS = 0.01
# A reader that neither answers nor computes for this long is frozen. A station resends after ten.
FROZEN_SECONDS = 3
# The first has to wait for the engine's import.
_START_SECONDS = 60
# Its parent's other variables may hold passwords.
_PASSED_ON = ("PYTHON", "LD_LIBRARY_PATH", "LANG", "LC_", "HOME", "XDG_CACHE_HOME")
_LENGTH = struct.Struct(">I")


class Readers:
    """A pool of reading processes, which any number of threads may use at once."""

    def __init__(self) -> None:
        self._idle: list[_Reader] = []
        self._turn = threading.Lock()
        self._start_forker()

    def read(self, file: bytes, field: Rectangle | None = None, page: int | None = None) -> bytes:
        """Reads a file, and returns its packed `Scan`. Raises InvalidCapture if it is at fault."""
        # The first death or freeze may be anyone's doing, and the second is the file's.
        for _ in range(2):
            reader = self._take()
            try:
                reason, result = reader.ask(file, field, page)
            except (EOFError, ConnectionError, TimeoutError, psutil.NoSuchProcess):
                reader.end()
                continue
            except BaseException:
                reader.end()
                raise
            self._give_back(reader)
            if isinstance(result, bytes):
                return result
            raise InvalidCapture(Reason(reason), result) if reason else RuntimeError(result)
        raise too_large("more than the reader can take")

    def _start_forker(self) -> None:
        self._orders, theirs = socket.socketpair()
        self._patience: float = _START_SECONDS
        variables = {name: text for name, text in os.environ.items() if name.startswith(_PASSED_ON)}
        with theirs:
            self._forker = subprocess.Popen(
                [sys.executable, "-P", "-m", "inkgate.runtime.reader_process"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                # Threads do not survive a fork, so none may be started before it.
                env=variables | {"OPENBLAS_NUM_THREADS": "1"},
                # Ctrl-C is for the parent. These end when it does, as their sockets close.
                start_new_session=True,
            )

    def _take(self) -> "_Reader":
        with self._turn:
            while self._idle:
                if (reader := self._idle.pop()).is_waiting():
                    return reader
                reader.end()
            if self._forker.poll() is not None:
                self._start_forker()
            try:
                reader = _Reader(self._orders, self._patience)
            except (OSError, EOFError, psutil.Error) as error:
                self._forker.kill()
                self._forker.wait()
                raise Outage(f"The process that reads files did not start: {error!r}") from None
            self._patience = FROZEN_SECONDS
            return reader

    def _give_back(self, reader: "_Reader") -> None:
        if reader.is_spent():
            reader.end()
        else:
            self._idle.append(reader)


@cache
def readers() -> Readers:
    """Returns this process's pool, which starts at the first call."""
    return Readers()


class _Reader:
    def __init__(self, orders: socket.socket, patience: float) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(orders, [b"r"], [theirs.fileno()])
        self._socket.settimeout(patience)
        self._answers = self._socket.makefile("rb")
        self._ready = select.poll()
        self._ready.register(self._socket, select.POLLIN)
        self._process = psutil.Process(int(receive(self._answers)))

    def ask(
        self, file: bytes, field: Rectangle | None, page: int | None
    ) -> tuple[str | None, bytes | str]:
        self._socket.settimeout(FROZEN_SECONDS)
        send(self._socket, msgpack.packb([field, page]), file)
        self._watch()
        reason, result = msgpack.unpackb(receive(self._answers))
        return reason, result

    def is_waiting(self) -> bool:
        return not self._ready.poll(0)

    def is_spent(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss > _RESTING_BYTES
        return True

    def end(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._answers.close()
        self._socket.close()

    def _watch(self) -> None:
        """Waits for an answer, and raises if the reader passes a limit or freezes."""
        started, used, idle_polls = None, 0.0, 0
        while idle_polls * _POLL_SECONDS < FROZEN_SECONDS:
            if self._ready.poll(1000 * _POLL_SECONDS):
                return
            before, used = used, sum(self._process.cpu_times()[:2])
            idle_polls = idle_polls + 1 if used == before else 0
            started = used if started is None else started
            if used - started > MAX_CPU_SECONDS:
                raise too_large(f"over {MAX_CPU_SECONDS} seconds")
            if self._process.memory_info().rss > MAX_MEMORY_BYTES:
                raise too_large(f"over {MAX_MEMORY_BYTES >> 20} MiB of memory")
        raise TimeoutError


def too_large(cost: str) -> InvalidCapture:
    detail = f"Reading the file takes {cost}. Send a plain scan, at 300 dpi."
    return InvalidCapture(Reason.TOO_LARGE, detail)


def send(peer: socket.socket, *parts: bytes) -> None:
    """Sends parts with their lengths. A usual slip goes in one write, and wakes the peer once."""
    with peer.makefile("wb", buffering=2**17) as stream:
        for part in parts:
            stream.writelines([_LENGTH.pack(len(part)), part])


def receive(stream: IO[bytes]) -> bytes:
    if len(head := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(head)
        if len(data := stream.read(length)) == length:
            return data
    raise EOFError
