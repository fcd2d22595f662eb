"""What a released version stored opens whole. tests/formats has a sample of each format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, select, table

from inkgate.monitor.stations import watch_for_silence
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.fleet.stations import describe_station
from inkgate.operations.records.holds import list_holds
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.attesting import dispute
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.reviewing.reviews import settle
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.operations.upkeep.backup import restore
from inkgate.protocol.sealing import unsealed
from inkgate.runtime.settings import Settings
from inkgate.store.columns import Table
from inkgate.store.schema import prepare_store
from inkgate.store.subjects import load_enrolment
from inkgate.store.vault import Vault
from inkgate.vocabulary import Review
from support.counter import ADMIN, Counter

FORMATS = Path(__file__).parents[1] / "formats"
each_format = pytest.mark.parametrize(
    "folder", sorted(FORMATS.glob("[0-9]*")), ids=lambda folder: folder.name
)


def rows_by_table(record):
    with closing(sqlite3.connect(f"{record.as_uri()}?immutable=1", uri=True)) as sql:
        names = {name for (name,) in sql.execute("SELECT name FROM sqlite_master")}
        return {
            name: sql.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for name in names & Table.metadata.tables.keys()
        }


def assert_opens_whole(settings, folder):
    store = prepare_store(settings)
    for name, rows in rows_by_table(folder / "record.sqlite3").items():
        assert store.row(select(func.count()).select_from(table(name)))[0] >= rows, name
    assert describe_subject(store, "locked").locked
    assert len(on_file(store, ADMIN, "enrolled").references) == 3
    payment = find_outcomes(store, ADMIN, transaction="payment")[0]
    assert payment.outcome == "accepted"
    assert len(case_of(store, ADMIN, payment.id).references) == 3
    assert {alert.reason for alert in list_alerts(store, ADMIN)} == {"blank", "locked"}
    if int(folder.name) >= 2:
        assert_has_what_format_2_added(store)
    if int(folder.name) >= 3:
        assert_has_what_format_3_added(store)
    counter = Counter(store)
    assert counter.verify("enrolled", (folder / "used.png").read_bytes()).outcome == "referred"
    assert counter.verify("enrolled", (folder / "fresh.png").read_bytes()).outcome == "accepted"


def assert_has_what_format_2_added(store):
    origins = [each.origin for each in on_file(store, ADMIN, "learned").references]
    assert origins == ["enrolled"] * 3 + ["vouched"]
    assert [hold.transaction for hold in list_holds(store, ADMIN)] == ["payment"]
    corrected, waiting = (
        find_outcomes(store, ADMIN, transaction=name)[0] for name in ("corrected", "waiting")
    )
    assert (corrected.final_outcome, corrected.reviewed_by) == ("accepted", "second")
    assert waiting.review == "pending"
    assert case_of(store, ADMIN, waiting.id).ink is not None


def assert_has_what_format_3_added(store):
    disputed, trial, abandoned, waiting = (
        find_outcomes(store, ADMIN, transaction=name)[0]
        for name in ("disputed", "trial", "abandoned", "waiting")
    )
    assert (disputed.attestation, disputed.unattended) == ("disputed", True)
    assert len(on_file(store, ADMIN, "cheques").references) == 3
    assert (trial.outcome, trial.shadow_outcome) == ("referred", "accepted")
    assert (abandoned.visit_result, waiting.look) == ("abandoned", 2)
    sorter, pilot = (describe_station(store, ADMIN, name) for name in ("sorter", "pilot"))
    assert (sorter.unattended, sorter.shadow, pilot.shadow) == (True, False, True)
    with store.read() as work:
        assert load_enrolment(work, "enrolling").have == 1


def copy_of(folder, servers, data_dir):
    shutil.copy(folder / "record.sqlite3", data_dir)
    return Settings(data_dir=data_dir, key_file=folder / "test.key", **servers.stores("sqlite"))


@each_format
def test_each_released_backup_opens(folder, servers, database, tmp_path):
    settings = Settings(data_dir=tmp_path, key_file=folder / "test.key", **servers.stores(database))
    restore(settings, ADMIN, folder / "backup", without_journal=True)
    assert_opens_whole(settings, folder)


@each_format
def test_each_released_store_opens(folder, servers, tmp_path):
    assert_opens_whole(copy_of(folder, servers, tmp_path), folder)


@pytest.mark.parametrize("journal", sorted(FORMATS.glob("*/journal")), ids=lambda f: f.parent.name)
def test_each_released_journal_repeats_a_dispute_made_after_its_backup(journal, servers, tmp_path):
    (tmp_path / "revocations").mkdir()
    shutil.copy(journal, tmp_path / "revocations")
    key_file = journal.with_name("test.key")
    settings = Settings(data_dir=tmp_path, key_file=key_file, **servers.stores("sqlite"))
    assert restore(settings, ADMIN, journal.with_name("backup")).repeated == {"disputed a visit": 1}
    (later,) = find_outcomes(prepare_store(settings), ADMIN, transaction="disputed later")
    assert later.attestation == "disputed"


@pytest.mark.parametrize("file", sorted(FORMATS.glob("*/*.sealed")), ids=lambda f: f.parent.name)
def test_each_released_sealed_capture_opens(file):
    plain = unsealed(file.read_bytes(), Vault(file.with_name("test.key")).wire_keys)
    assert plain == file.with_suffix(".msgpack").read_bytes()


def test_a_store_that_was_rolled_back_to_format_1_is_upgraded_again(servers, tmp_path):
    """Version 0.1.0's `restore --replace` drops only the tables that it knows."""
    settings = copy_of(FORMATS / "1", servers, tmp_path)
    with closing(sqlite3.connect(tmp_path / "record.sqlite3")) as sql:
        for name in Table.metadata.tables:
            sql.execute(f"CREATE TABLE IF NOT EXISTS {name} (id)")
    assert_opens_whole(settings, FORMATS / "1")


def test_a_station_that_never_sent_anything_is_silent_only_from_the_upgrade_on(servers, tmp_path):
    settings = copy_of(FORMATS / "1", servers, tmp_path)
    with closing(sqlite3.connect(tmp_path / "record.sqlite3")) as sql, sql:
        sql.execute("UPDATE stations SET last_seen_at = NULL")
    store = prepare_store(settings)
    watch_for_silence(store)
    assert "station_silent" not in {alert.reason for alert in list_alerts(store, ADMIN)}


def test_format_2_keeps_its_visits_and_its_waiting_review_can_be_answered(servers, tmp_path):
    counter = Counter(prepare_store(copy_of(FORMATS / "2", servers, tmp_path)))
    last, first = find_outcomes(counter.store, ADMIN, transaction="waiting")
    assert (first.visit_id, last.visit_id, last.look) == (first.id, first.id, 2)
    assert last.mean_score == pytest.approx((first.score + last.score) / 2)
    # However old the sample has become, its review is still in time.
    counter.store.settings = counter.store.settings.model_copy(update={"review_hours": 1e6})
    settle(counter.store, ADMIN, last.id, Review.CONFIRMED, add_reference=True)
    assert counter.references("learned")[3:] == ["vouched", "confirmed"]
    vouched = find_outcomes(counter.store, ADMIN, subject="learned", outcome="accepted")[-1]
    assert (vouched.attestation, dispute(counter.store, ADMIN, vouched.id).signatures) == (
        "vouched",
        1,
    )
    counter.pass_time(days=31)
    assert counter.references("enrolled")[3:] == ["learned"]


def test_an_old_visit_that_spanned_transactions_becomes_one_for_each(servers, tmp_path):
    settings = copy_of(FORMATS / "2", servers, tmp_path)
    with closing(sqlite3.connect(tmp_path / "record.sqlite3")) as sql, sql:
        theirs = (
            "SELECT id FROM decisions WHERE subject = 'locked' AND score IS NOT NULL ORDER BY at"
        )
        ids = [id_ for (id_,) in sql.execute(theirs)]
        for id_, *values in zip(ids, "abb", ["joined", "joined", "pending"], strict=True):
            sql.execute(
                """UPDATE decisions SET outcome = 'referred', concern = 'locked', visit_id = ?,
                transaction_id = ?, review = ?, reviewed_at = CASE ? WHEN 'joined' THEN at END
                WHERE id = ?""",
                [ids[0], *values, values[1], id_],
            )
        sql.execute("UPDATE holds SET transaction_id = 'a'")
        sql.execute("""UPDATE decisions SET transaction_id = 'other'
            WHERE transaction_id = 'waiting' AND reason = 'sign_again'""")
    store = prepare_store(settings)
    found = find_outcomes(store, ADMIN, subject="locked", limit=3)[::-1]
    assert [(each.review, each.visit_id) for each in found] == [
        ("joined", ids[0]),
        ("joined", ids[1]),
        ("pending", ids[1]),
    ]
    assert {hold.transaction for hold in list_holds(store, ADMIN)} == {"a", "b"}
    assert dispute(store, ADMIN, ids[0]).captures == ids[:1]
    (other,), (waiting,) = (
        find_outcomes(store, ADMIN, transaction=t) for t in ("other", "waiting")
    )
    assert (other.visit_result, waiting.review) == ("abandoned", "pending")
    assert waiting.mean_score == pytest.approx((other.score + waiting.score) / 2)
