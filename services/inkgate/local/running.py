"""The lock that `up` holds on its data folder. The system drops it however `up` ends."""

import fcntl
from pathlib import Path
from typing import IO

from inkgate.errors import Refusal


def claim(data_dir: Path) -> IO[str]:
    """Closing the file gives the folder up."""
    lock = (data_dir / "up.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise Refusal(f"A stack is running in {data_dir} already. See `inkgate status`.") from None
    return lock


def is_up(data_dir: Path) -> bool:
    try:
        with (data_dir / "up.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
