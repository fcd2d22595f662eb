import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def folder_named_by(variable):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run this on real signatures")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def corpora():
    """A folder of CORPUS/WRITER/{genuine,forged}/NN.* files."""
    return folder_named_by("INKGATE_TEST_CORPORA")


@pytest.fixture(scope="session")
def captures():
    """A folder of scans with their expected.tsv and references/."""
    return folder_named_by("INKGATE_TEST_CAPTURES")


@pytest.fixture(scope="session")
def pages():
    """A folder of signatures on busy paper, with its expected.tsv."""
    return folder_named_by("INKGATE_TEST_PAGES")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a running stack go to one process, so that it is started once."""
    for item in items:
        for stack in {"deployment", "lone_deployment", "containers"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(stack))
