"""Server programs from conda-forge, fetched once into the user's cache folder."""

import asyncio
import fcntl
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.runtime.files import is_writable

SERVERS = ("rabbitmq-server=4.2", "redis-server=8.8")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().absolute() / "inkgate"


def fetch_servers(data_dir: Path, say: Callable[[str], None]) -> Path:
    """Fetches RabbitMQ and Redis into the cache, or with no writable home the data folder."""
    cache = cache_folder()
    usable = is_writable(cache) or _is_fetched(_folder_of(SERVERS, cache))
    return fetch(SERVERS, cache if usable else data_dir / "programs", say)


def fetch(specs: tuple[str, ...], cache: Path, say: Callable[[str], None]) -> Path:
    """Fetches programs unless they are there, and returns the folder whose bin/ holds them."""
    folder = _folder_of(specs, cache)
    if _is_fetched(folder):
        return folder
    if " " in str(folder):
        raise Refusal(
            f"RabbitMQ cannot run from {cache}, whose path has a space. "
            "Set XDG_CACHE_HOME to a folder without one."
        )
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "fetching.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_fetched(folder):
            say(f"Fetching {' and '.join(specs)} from conda-forge into {cache}, this once.")
            shutil.rmtree(folder, ignore_errors=True)
            asyncio.run(_install(specs, folder, cache / "packages"))
            (folder / "complete").touch()
    return folder


def _folder_of(specs: tuple[str, ...], cache: Path) -> Path:
    return cache / re.sub(r"[^\w.]+", "-", " ".join(specs))


def _is_fetched(folder: Path) -> bool:
    return os.access(folder / "complete", os.R_OK)


async def _install(specs: tuple[str, ...], folder: Path, downloads: Path) -> None:
    import rattler

    try:
        machine = rattler.VirtualPackage.detect()
        gateway = rattler.Gateway(cache_dir=downloads / "index")
        records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=machine)
        await rattler.install(records, folder, downloads, execute_link_scripts=False)
    except Exception as error:  # rattler's errors have no common base
        raise Refusal(
            f"The servers could not be fetched from conda-forge: {error}\n"
            "To use your own, set INKGATE_AMQP_URL and INKGATE_REDIS_URL."
        ) from None
