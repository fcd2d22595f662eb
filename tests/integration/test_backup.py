import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, select, text

from inkgate.errors import Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.access import operators, tokens
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet import stations
from inkgate.operations.records.holds import list_holds, place_hold, release_hold
from inkgate.operations.reviewing.attesting import dispute, vouch
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import list_subjects
from inkgate.operations.subjects.references import on_file, remove_reference
from inkgate.operations.upkeep.backup import back_up, restore
from inkgate.operations.upkeep.keys import rewrap_all
from inkgate.runtime.settings import Settings
from inkgate.store.columns import Table
from inkgate.store.schema import prepare_store
from inkgate.store.tables import AuditEntry, Revocation, Role
from inkgate.store.vault import WrongKey
from inkgate.vocabulary import Outcome, Purpose, Reason, Scope, Service
from support import slips
from support.counter import ADMIN, Counter


def rows(store):
    with store.read() as work:
        return {
            table.name: set(map(repr, work.sql.execute(select(table))))
            for table in Table.metadata.sorted_tables
            if table is not AuditEntry.__table__
        }


def test_the_migrations_make_the_tables_that_the_code_describes(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_a_store_from_a_newer_version_is_left_alone(store):
    with store.write() as work:
        work.sql.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refusal, match="newer inkgate"):
        prepare_store(store.settings)


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_backup_restores_whole_into_either_database(counter, servers, tmp_path, target):
    subject = counter.enrolled()
    counter.verify(subject, slips.BLANK)
    back_up(counter.store, ADMIN, tmp_path / "backup")
    key_file = counter.store.vault.key_file
    settings = Settings(data_dir=tmp_path / "new", key_file=key_file, **servers.stores(target))
    shutil.copytree(counter.store.settings.data_dir / "revocations", tmp_path / "new/revocations")
    restore(settings, ADMIN, tmp_path / "backup")
    restored = Counter(prepare_store(settings))
    assert rows(restored.store) == rows(counter.store)
    assert restored.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    restored.enrolled()


def test_a_restore_that_cannot_finish_changes_nothing(counter, new_store, tmp_path):
    counter.enrolled()
    back_up(counter.store, ADMIN, tmp_path / "backup")
    (tmp_path / "cut").write_bytes((tmp_path / "backup").read_bytes()[:-200])
    (tmp_path / "other").write_bytes(slips.BLANK)
    back_up(new_store(), ADMIN, tmp_path / "another key")
    counter.enrolled()
    before, settings = rows(counter.store), counter.store.settings
    with pytest.raises(Refusal, match="--replace"):
        restore(settings, ADMIN, tmp_path / "backup")
    for name in ("cut", "other"):
        with pytest.raises(Refusal, match="not a whole inkgate backup"):
            restore(settings, ADMIN, tmp_path / name, replace=True)
    with pytest.raises(WrongKey):
        restore(settings, ADMIN, tmp_path / "another key", replace=True)
    assert rows(counter.store) == before


def test_a_running_system_is_backed_up_and_restored(deployment, tmp_path):
    before = deployment.enrolled()
    with ThreadPoolExecutor() as threads:
        backup = threads.submit(deployment.command, "backup", tmp_path / "backup")
        while not backup.done():
            deployment.enrolled()
    assert backup.result().returncode == 0
    after = deployment.enrolled()
    assert deployment.command("restore", tmp_path / "backup", "--replace").returncode == 0
    for subject in list_subjects(deployment.store, limit=1000):
        assert (
            len(on_file(deployment.store, ADMIN, subject.subject).references) == subject.references
        )
    with deployment.local() as station:
        assert station.verify(before, slips.genuine(5)).outcome is Outcome.ACCEPTED
        assert station.verify(after, slips.genuine(5)).outcome is Outcome.REFERRED


@pytest.mark.parametrize("database_is_lost", [False, True])
def test_a_restore_brings_back_nothing_that_was_erased_or_revoked(
    counter, servers, database, tmp_path, monkeypatch, database_is_lost
):
    store = counter.store
    gone, back_again = counter.enrolled(samples=3), counter.enrolled(samples=3)
    erase(store, ADMIN, back_again)
    counter.enrolled(back_again, samples=3)
    counter.verify("only in the history", slips.BLANK)
    for name in ("kept", "revoked"):
        tokens.add_token(store, ADMIN, name, [Scope.ALERTS])
        operators.add_operator(store, ADMIN, name, Role.OPERATOR, ["main"])
    back_up(store, ADMIN, tmp_path / "backup")

    store.vault.add_master_key()
    rewrap_all(store, ADMIN)
    for subject in (gone, "only in the history"):
        erase(store, ADMIN, subject)
    tokens.revoke_token(store, ADMIN, "revoked")
    operators.remove_operator(store, ADMIN, "revoked")
    monkeypatch.setattr(stations, "delete_account", lambda *_: None)
    stations.revoke_station(store, ADMIN, "till")
    journal = store.settings.data_dir / "revocations/journal"
    assert gone not in journal.read_text()

    settings = store.settings
    if database_is_lost:
        shutil.copytree(journal.parent, tmp_path / "new/revocations")
        empty = {"data_dir": tmp_path / "new", **servers.stores(database)}
        settings = Settings(key_file=store.vault.key_file, **empty)
    else:
        journal.unlink()
    for _ in range(2):
        restore(settings, ADMIN, tmp_path / "backup", replace=True)
        store = prepare_store(settings)
        assert [each.subject for each in list_subjects(store)] == [back_again]
        assert gone not in str(rows(store)) and "only in the history" not in str(rows(store))
        assert [each.name for each in tokens.list_tokens(store)] == ["kept"]
        assert [each.name for each in operators.list_operators(store)] == ["kept"]
        assert stations.describe_station(store, ADMIN, "till").revoked


@pytest.mark.parametrize("left", ["the database", "the journal", "an older version's database"])
def test_a_restore_undoes_no_dispute_removal_or_hold(counter, servers, database, tmp_path, left):
    store, subject, visits = counter.store, counter.enrolled(samples=3), {}
    for number, name in enumerate(("disputed", "removed", "held", "released"), 5):
        counter.verify(subject, slips.genuine(number), transaction=name)
        visits[name] = counter.latest().id
    for name in ("disputed", "removed"):
        vouch(store, ADMIN, visits[name])
    assert len(counter.references(subject)) == 5
    released = place_hold(store, ADMIN, transaction="released")
    back_up(store, ADMIN, tmp_path / "backup")

    remove_reference(store, ADMIN, subject, on_file(store, ADMIN, subject).references[-1].id)
    release_hold(store, ADMIN, released.id)
    release_hold(store, ADMIN, place_hold(store, ADMIN, subject=subject).id)
    with store.read() as work:
        noted = list(work.sql.scalars(select(Revocation.id)))
    dispute(store, ADMIN, visits["disputed"])
    hold = place_hold(store, ADMIN, transaction="held", note="case 7")
    journal, settings = store.settings.data_dir / "revocations/journal", store.settings
    assert not re.search("held|case", journal.read_text())
    if left == "the journal":
        shutil.copytree(journal.parent, tmp_path / "new/revocations")
        empty = {"data_dir": tmp_path / "new", **servers.stores(database)}
        settings = Settings(key_file=store.vault.key_file, **empty)
    else:
        journal.unlink()
    if left == "an older version's database":
        with store.write() as work:
            work.sql.execute(delete(Revocation).where(Revocation.id.not_in(noted)))

    for _ in range(2):
        repeated = restore(settings, ADMIN, tmp_path / "backup", replace=True).repeated
        assert (repeated["disputed a visit"], repeated["removed a reference"]) == (1, 2)
        restored = Counter(prepare_store(settings))
        assert restored.references(subject) == ["enrolled"] * 3
        (again,) = list_holds(restored.store, ADMIN)
        assert (again.id, again.at, again.transaction) == (hold.id, hold.at, "held")
        assert (again.note == "case 7") == (left != "the journal")
        restored.store.settings = settings.model_copy(update={"learn_after_days": "off"})
        restored.pass_time(days=31)
        restored.references(subject)
        delete_expired(restored.store)
        kept = {name for name, id_ in visits.items() if case_of(restored.store, ADMIN, id_).ink}
        assert kept == {"disputed", "held"}


@pytest.mark.parametrize("set_up_first", [False, True])
def test_a_restore_with_no_journal_goes_ahead_only_when_told_to(
    counter, servers, database, tmp_path, set_up_first
):
    subject = counter.enrolled(samples=3)
    back_up(counter.store, ADMIN, tmp_path / "backup")
    empty = {"data_dir": tmp_path / "new", **servers.stores(database)}
    settings = Settings(key_file=counter.store.vault.key_file, **empty)
    if set_up_first:
        prepare_store(settings)
    with pytest.raises(Refusal, match=r"cannot repeat the erasures.*disputes.*--without-journal"):
        restore(settings, ADMIN, tmp_path / "backup")
    restore(settings, ADMIN, tmp_path / "backup", without_journal=True)
    assert [each.subject for each in list_subjects(prepare_store(settings))] == [subject]


def test_a_queued_sample_does_not_land_in_an_enrolment_that_a_restore_brought_back(
    counter, tmp_path
):
    store = counter.store
    open_enrolment(store, ADMIN, "s", "till", 3)
    counter.enrol("s", slips.genuine(0))
    back_up(store, ADMIN, tmp_path / "backup")
    open_enrolment(store, ADMIN, "s", "till", 3)
    queued = counter.held(Service.ENROLMENT_MODEL, Purpose.ENROL, "s", slips.stranger(0))

    restore(store.settings, ADMIN, tmp_path / "backup", replace=True)
    assert queued().reason is Reason.NO_ENROLMENT
    replies = [counter.enrol("s", slips.genuine(number)) for number in (1, 2)]
    assert [(each.outcome, each.have) for each in replies] == [("sample_taken", 2), ("enrolled", 3)]
