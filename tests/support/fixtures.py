"""Fixtures on real servers, for the integration, browser and corpus tests."""

import shutil

import pytest

from inkgate.runtime.settings import Settings
from inkgate.store.schema import empty_or_existing, migrate, prepare_store
from support import remembered
from support.counter import Counter
from support.deployment import deployed
from support.servers import started_servers


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with started_servers(tmp_path_factory.mktemp("servers")) as started:
        yield started


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture(scope="session")
def deployment(servers, database, tmp_path_factory):
    """The whole product, with two of each worker."""
    folder = tmp_path_factory.mktemp(database)
    with deployed(folder, replicas=2, **servers.everything(database)) as running:
        yield running


@pytest.fixture(scope="session")
def lone_deployment(servers, tmp_path_factory):
    """One of each worker, on PostgreSQL, for tests that take its parts away."""
    with deployed(tmp_path_factory.mktemp("lone"), **servers.everything("postgresql")) as running:
        yield running


@pytest.fixture(scope="session")
def migrated(servers, database, tmp_path_factory):
    """The settings of a database with tables and no key. To copy it is faster than to migrate."""
    settings = {"data_dir": tmp_path_factory.mktemp("migrated"), **servers.stores(database)}
    store = empty_or_existing(Settings(**settings))
    with store.write() as work:
        migrate(work.connection)
    store.engine.dispose()
    return settings


@pytest.fixture
def new_store(servers, database, migrated, tmp_path_factory):
    stores = []

    def make(**settings):
        folder = tmp_path_factory.mktemp("store")
        shutil.copytree(migrated["data_dir"], folder, dirs_exist_ok=True)
        empty = {"data_dir": folder, **servers.stores(database, migrated.get("database_url"))}
        stores.append(prepare_store(Settings(**empty | settings)))
        return stores[-1]

    yield make
    for store in stores:
        store.engine.dispose()


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def counter(store, monkeypatch):
    remembered.install(monkeypatch)
    return Counter(store)
