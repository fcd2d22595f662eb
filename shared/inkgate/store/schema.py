"""Making a store, and bringing one up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from inkgate.errors import Refusal
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.runtime.files import private_folder
from inkgate.runtime.settings import NO_STACK, Settings
from inkgate.store import database
from inkgate.store.tables import KeyCheck, RegisteredStation
from inkgate.store.work import Store
from inkgate.vocabulary import DEFAULT_SITE

_MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


def open_store(settings: Settings) -> Store:
    """Opens a store that exists. Refuses one that is out of date, or lacks its master key."""
    store = Store(settings)
    file = database.sqlite_file(store.engine.url)
    if file and not file.exists():
        raise Refusal(f"No stack has run in {settings.data_dir}. {NO_STACK}")
    with store.read() as work:
        if revision(work.connection) != REVISIONS[-1]:
            raise Refusal("The database is not set up for this version. Run `inkgate setup`.")
        work.check_key()
    return store


def prepare_store(settings: Settings) -> Store:
    """Creates or migrates the store as needed. Any number of services may call this at once."""
    store = empty_or_existing(settings)
    with store.write() as work:
        migrate(work.connection)
        if work.sql.get(KeyCheck, 1) is None:
            # Only a new store gets a new key. For an old one, a missing key is an error.
            if not store.vault.key_file.exists():
                store.vault.key_file.parent.mkdir(0o700, parents=True, exist_ok=True)
                store.vault.add_master_key()
            work.sql.add(KeyCheck(id=1, wrapped_key=store.vault.new_wrapped_key()))
            work.sql.add(RegisteredStation(name=LOCAL_STATION, site=DEFAULT_SITE))
        work.check_key()
    return store


def empty_or_existing(settings: Settings) -> Store:
    private_folder(settings.data_dir)
    store = Store(settings)
    file = database.sqlite_file(store.engine.url)
    if file and not file.exists():
        file.touch(0o600)
    return store


def revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def migrate(connection: Connection, target: str = REVISIONS[-1]) -> None:
    with database.without_timeouts(connection):
        database.advisory_lock(connection, "setup")
        _upgrade(connection, target)


def _upgrade(connection: Connection, target: str) -> None:
    current = revision(connection)
    if {current, target} - {None, *REVISIONS}:
        raise Refusal("This data was written by a newer inkgate. Upgrade inkgate to open it.")
    if current == target:
        return
    # Imported here, so that workers do not carry Alembic on the usual start.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, target)
