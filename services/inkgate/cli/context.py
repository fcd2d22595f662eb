"""What a command works with: the store, the station, and who is at the keyboard."""

import getpass
import os
from pathlib import Path
from typing import TYPE_CHECKING

from inkgate.errors import Outage

if TYPE_CHECKING:
    from inkgate.operations.actor import Actor
    from inkgate.runtime.settings import Settings
    from inkgate.station import Station
    from inkgate.store.work import Store


def settings() -> "Settings":
    from inkgate.runtime.settings import Settings

    return Settings()


def store() -> "Store":
    from inkgate.store.schema import open_store

    return open_store(settings())


def actor() -> "Actor":
    from inkgate.operations.actor import Actor

    return Actor.administrator(f"command line ({user()})")


def station(file: Path | None) -> "Station":
    """Returns the station that a file describes, or else the services' own account."""
    from inkgate.station import Station

    current = settings()
    if file := file or current.station_file:
        return Station.load(file, current.timeout_seconds)
    return local_station()


def local_station() -> "Station":
    from inkgate.runtime.broker import Broker
    from inkgate.station import Station
    from inkgate.store.vault import Vault

    current = settings()
    vault = Vault.of(current)
    key = vault.public_key() if os.access(vault.key_file, os.R_OK) else None
    return Station(Broker.of(current), current.timeout_seconds, key=key)


def connected_station(file: Path | None) -> "Station":
    """Connects, or says at once that there is no stack, unless `up` is restarting the broker."""
    from inkgate.local.running import is_up
    from inkgate.runtime.settings import NO_STACK

    client = station(file)
    try:
        client.connect()
    except Outage as outage:
        client.close()
        if not is_up(settings().data_dir):
            raise Outage(f"No stack is running: {outage} {NO_STACK}") from None
    return client


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a bare number
        return "unnamed user"


def station_name(file: Path | None) -> str:
    from inkgate.protocol.topology import LOCAL_STATION
    from inkgate.station.credentials import StationFile

    file = file or settings().station_file
    return StationFile.read(file).station if file else LOCAL_STATION
