"""A process that this one starts, and that does not outlive it."""

import ctypes
import errno
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_LOG_LIMIT_BYTES = 64 * 2**20
# Less than any server starts in: RabbitMQ raises its alarm at 50 MB.
_FULL_DISK_BYTES = 50_000_000
# Erlang gives these by their POSIX names, somewhere in pages of trace.
_POSIX_ERROR = re.compile(r"\be(?:nospc|dquot|rofs|acces|addrinuse|mfile|nomem)\b")
_RABBITMQ_ERROR = re.compile(r"\[error\] <[\d.]+> [ -]*(?!BOOT FAILED)(\w.*)")
_COMPLAINT = re.compile(r"error|fatal|failed|can't|cannot|could not", re.IGNORECASE)
_libc = ctypes.CDLL(None)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    log: Path
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)
    user: str | None = None
    inherits: Sequence[int] = ()
    process: subprocess.Popen[bytes] | None = None
    _log_start: int = 0

    def start(self) -> None:
        """Starts it. Call this from a thread that lasts: Linux ends the child with that thread."""
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=self.user,
                pass_fds=self.inherits,
                # Ctrl-C then reaches only the parent, which stops its children in order.
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        """Kills it, with whatever it started itself."""
        if self.process and self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def cause_of_end(self) -> str:
        """Says why it ended, from its exit code, the disk, or its log since the last start."""
        if shutil.disk_usage(self.log.parent).free < _FULL_DISK_BYTES:
            return f"the disk that holds {self.log.parent.parent} is full"
        if self.process and (code := self.process.returncode) and code < 0:
            return f"it was ended by signal {-code} ({signal.strsignal(-code)})"
        said = self.log.read_bytes()[self._log_start :].decode(errors="replace")
        if name := _POSIX_ERROR.search(said):
            return os.strerror(getattr(errno, name[0].upper()))
        lines = [line.strip() for line in said.splitlines() if re.search(r"\w", line)]
        # RabbitMQ gives the cause in its first errors. Python and Redis give it last.
        if errors := _RABBITMQ_ERROR.findall(said):
            return " ".join(errors[:3])[:300]
        complaints = [line for line in lines[-3:] if _COMPLAINT.search(line)]
        return " ".join(complaints or lines[-1:])[-300:] or "it said nothing"

    def trim_log(self) -> None:
        if self.log.stat().st_size > _LOG_LIMIT_BYTES:
            shutil.copyfile(self.log, self.log.with_suffix(".old"))
            os.truncate(self.log, 0)
            self._log_start = 0


def stop(children: Iterable[Child], seconds: float = 15) -> None:
    running = [(child, child.process) for child in children if child.process and child.running]
    for _, process in running:
        process.terminate()
    for child, process in running:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            child.kill()
