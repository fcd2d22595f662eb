"""Encryption, keys, erasure and retention, judged by what the stores really hold."""

import subprocess

import pytest
import redis
from sqlalchemy import select

from inkgate.errors import NotFound
from inkgate.monitor.expiry import delete_expired
from inkgate.monitor.stations import count_new_decisions
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.cases import kept_capture
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.operations.upkeep.keys import rewrap_all
from inkgate.signature.template import build_model
from inkgate.store.columns import Table
from inkgate.store.schema import open_store, prepare_store
from inkgate.store.tables import Subject
from inkgate.store.vault import Vault, WrongKey
from inkgate.vocabulary import Outcome, Purpose, Reason, Service
from support import slips
from support.counter import ADMIN, Counter


def everything_held(store):
    """Every value in SQL and Redis, and every byte of SQLite's files."""
    with store.read() as work:
        rows = [
            row for table in Table.metadata.sorted_tables for row in work.sql.execute(select(table))
        ]
    held = [cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row]
    cache = redis.Redis.from_url(store.settings.url("redis_url"))
    for key in cache.scan_iter():
        held += [key, cache.get(key) if cache.type(key) == b"string" else cache.dump(key)]
    return b" ".join(held) + sqlite_bytes(store)


def sqlite_bytes(store):
    # Another process reads them: closing a file here would drop this one's locks on it.
    files = store.settings.data_dir.glob("record.sqlite3*")
    return subprocess.run(["cat", *files], capture_output=True, input=b"", check=True).stdout


def middle(data):
    return data[len(data) * 3 // 4 :][:24]


def test_no_ink_or_template_is_held_in_the_clear(counter):
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(5))
    references = [each.ink for each in on_file(counter.store, ADMIN, subject).references]
    _, probe = kept_capture(counter.store, ADMIN, find_outcomes(counter.store, ADMIN)[0].id)
    secrets = [ink.to_bytes() for ink in [*references, probe]]
    secrets.append(build_model(counter.store.settings.matcher, references))
    held = everything_held(counter.store)
    assert subject.encode() in held
    assert not [secret for secret in secrets if middle(secret) in held]


def test_erasure_leaves_neither_id_nor_key_even_with_samples_in_flight(counter):
    subject, bystander = counter.enrolled(), counter.enrolled()
    for slip in (slips.genuine(5), slips.genuine(5), slips.BLANK):
        counter.verify(subject, slip)
    open_enrolment(counter.store, ADMIN, subject, "till", replace=True)
    counter.enrol(subject, slips.genuine(6))
    count_new_decisions(counter.store)
    with counter.store.read() as work:
        key = work.sql.get_one(Subject, subject).wrapped_key

    pseudonym = erase(counter.store, ADMIN, subject)
    assert counter.enrol(subject, slips.genuine(7)).reason is Reason.NO_ENROLMENT
    assert counter.verify(subject, slips.genuine(8)).outcome is Outcome.REFERRED

    held = everything_held(counter.store)
    assert subject.encode() not in held
    assert key not in held
    history = find_outcomes(counter.store, ADMIN, subject=pseudonym)
    assert [kept_capture(counter.store, ADMIN, each.id)[1] for each in history] == [None] * 9
    assert audit_trail(counter.store, ADMIN, subject=pseudonym)[0].action == "erased"
    assert counter.verify(bystander, slips.genuine(5)).outcome is Outcome.ACCEPTED
    with pytest.raises(NotFound):
        erase(counter.store, ADMIN, subject)


@pytest.mark.parametrize(("days", "kept"), [(30, True), (1e-9, False)])
def test_a_probes_ink_goes_when_its_retention_is_up_and_its_replay_is_still_known(
    new_store, days, kept
):
    counter = Counter(new_store(retention_days=days))
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(5))
    delete_expired(counter.store)
    _, ink = kept_capture(counter.store, ADMIN, find_outcomes(counter.store, ADMIN)[0].id)
    assert (ink is not None) is kept
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.REFERRED


def test_after_a_rotation_the_new_key_alone_opens_everything_and_the_old_one_nothing(counter):
    subject, vault = counter.enrolled(), counter.store.vault
    Vault(vault.key_file).add_master_key()
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    assert rewrap_all(counter.store, ADMIN) == 1
    new, old = vault.key_file.read_text().split()
    vault.key_file.write_text(new)
    assert counter.verify(subject, slips.genuine(6)).outcome is Outcome.ACCEPTED
    vault.key_file.write_text(old)
    with pytest.raises(WrongKey):
        counter.verify(subject, slips.genuine(7))


@pytest.mark.parametrize("start", [open_store, prepare_store])
def test_a_missing_or_wrong_key_is_an_error_and_never_an_empty_store(store, start):
    store.vault.key_file.unlink()
    with pytest.raises(WrongKey, match="cannot be used"):
        start(store.settings)
    assert not store.vault.key_file.exists()
    store.vault.add_master_key()
    with pytest.raises(WrongKey, match="opens this store"):
        start(store.settings)


@pytest.mark.parametrize("enrolled_again", [False, True])
def test_a_capture_in_flight_brings_no_erased_id_back(counter, enrolled_again):
    subject = counter.enrolled(samples=3)
    late = counter.held(Service.VERIFIER, Purpose.VERIFY, subject, slips.genuine(5))
    erase(counter.store, ADMIN, subject)
    counter.flush_redis()
    if enrolled_again:
        counter.enrolled(subject, writer=1, samples=3)
    assert late().outcome is Outcome.REFERRED
    capture, ink = kept_capture(counter.store, ADMIN, counter.latest().id)
    assert (capture.subject, capture.score, capture.file_sha256, ink) == (None,) * 4
    if enrolled_again:
        assert describe_subject(counter.store, subject).failures == 0
        assert counter.verify(subject, slips.stranger(5)).outcome is Outcome.ACCEPTED
    else:
        assert subject.encode() not in everything_held(counter.store)
