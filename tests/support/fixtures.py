"""Fixtures on real servers, for the integration, browser and corpus tests."""

import pytest

from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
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


@pytest.fixture
def new_store(servers, database, tmp_path_factory):
    stores = []

    def make(**settings):
        empty = {"data_dir": tmp_path_factory.mktemp("store"), **servers.stores(database)}
        stores.append(prepare_store(Settings(**empty | settings)))
        return stores[-1]

    yield make
    for store in stores:
        store.engine.dispose()


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def counter(store):
    return Counter(store)
