import os
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import event

from inkgate.operations.records.audit_actions import ACTIONS
from inkgate.runtime.process import tune_process
from inkgate.store.tables import AuditEntry

pytest.register_assert_rewrite("support.branch")
pytest_plugins = ["support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # The engine runs in this process too, where its idle threads would spin on the other cores.
    tune_process()


@event.listens_for(AuditEntry, "before_insert")
def only_listed_actions_are_audited(_mapper, _connection, entry):
    assert entry.action in ACTIONS, f"Add {entry.action!r} to operations/audit_actions.py."


def folder_named_by(variable):
    if not os.environ.get(variable):
        pytest.skip(
            f"inkgate ships no real signatures. Set {variable} to a folder of them, "
            "laid out as docs/testing.md says."
        )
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


@pytest.fixture(scope="session")
def devices():
    """A folder of altered copies and damaged signatures, with its expected.tsv."""
    return folder_named_by("INKGATE_TEST_DEVICES")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a running stack go to one process, so that it is started once."""
    for item in items:
        for stack in {"deployment", "lone_deployment", "containers"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(stack))


def pytest_terminal_summary(terminalreporter):
    """Says what was skipped. Each reason also says how to run those tests."""
    files_by_reason = defaultdict(Counter)
    for report in terminalreporter.stats.get("skipped", []):
        *_, reason = report.longrepr
        files_by_reason[reason.removeprefix("Skipped: ")][report.fspath] += 1
    if files_by_reason:
        terminalreporter.section("skipped, and so not checked", yellow=True)
    for reason, files in sorted(files_by_reason.items()):
        terminalreporter.line(reason)
        for file, count in sorted(files.items()):
            terminalreporter.line(f"{count:6} in {file}")
