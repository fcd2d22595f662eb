"""The locks on a data folder. The system drops them however their holders end."""

import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from inkgate.errors import Refusal


def claim(data_dir: Path) -> IO[str]:
    """Locks the folder for `up`. Closing the file gives it up."""
    if lock := _take(data_dir / "up.lock", 0.5):
        return lock
    raise Refusal(f"A stack is running in {data_dir} already. See `inkgate status`.")


def claim_for_children(data_dir: Path) -> IO[str]:
    """Takes a lock that children inherit, so the next `up` waits for a killed one's to stop."""
    if lock := _take(data_dir / "children.lock", 30):
        return lock
    raise Refusal(f"Processes of an earlier stack in {data_dir} are still running. End them first.")


def is_up(data_dir: Path) -> bool:
    try:
        with (data_dir / "up.lock").open() as lock:
            _lock(lock, shared=True)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def has_stopped(data_dir: Path) -> bool:
    """Whether an `up` was killed, and left the addresses of servers that are gone."""
    return (data_dir / "run" / "inkgate_amqp_url").exists() and not is_up(data_dir)


def _take(path: Path, seconds: float) -> IO[str] | None:
    lock, deadline = path.open("w"), time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            _lock(lock, shared=False)
            return lock
        time.sleep(0.1)
    lock.close()
    return None


def _lock(file: IO[str], shared: bool) -> None:
    # Windows has none. No stack runs there, but a station's commands ask whether one does.
    import fcntl

    fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
