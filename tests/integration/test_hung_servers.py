"""Servers and sessions that neither work nor die, and a fail-over."""

from contextlib import ExitStack

import psycopg
import pytest
from sqlalchemy import text

from inkgate.errors import Contended, Outage
from inkgate.local.ports import Ports
from inkgate.monitor.outages import FAILED_POLLS, CacheWatch
from inkgate.monitor.tallies import tally_new_decisions
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.runtime.settings import Settings
from inkgate.station import Outcome
from inkgate.store import postgres
from inkgate.store.schema import prepare_store
from inkgate.store.work import Store
from support import slips
from support.counter import ADMIN, Counter
from support.deployment import deployed
from support.servers import eventually, private_postgres, private_standby


@pytest.fixture
def hasty(servers, tmp_path, monkeypatch):
    """On PostgreSQL, with the limits cut short."""
    store = prepare_store(Settings(data_dir=tmp_path, **servers.stores("postgresql")))
    counter = Counter(store)
    counter.enrolled("s")
    store.engine.dispose()
    monkeypatch.setitem(postgres.LIMITS_SECONDS, "lock_timeout", 0.1)
    monkeypatch.setitem(postgres.LIMITS_SECONDS, "idle_in_transaction_session_timeout", 3)
    monkeypatch.setattr(postgres._Connection, "silence_seconds", 2)
    yield counter
    store.engine.dispose()


def test_a_frozen_process_loses_the_row_that_it_holds_and_commits_nothing(hasty):
    with pytest.raises(Outage), hasty.store.write() as frozen:
        frozen.lock_subject("s").locked = True
        with pytest.raises(Contended), hasty.store.write() as other:
            other.lock_subject("s")
        assert eventually(lambda: hasty.verify("s", slips.genuine(5))).outcome is Outcome.ACCEPTED
    assert hasty.verify("s", slips.genuine(6)).outcome is Outcome.ACCEPTED


def test_the_monitor_counts_a_held_decision_later_and_does_not_wait_for_it(hasty):
    with hasty.store.write() as worker:
        worker.sql.execute(text("SELECT 1 FROM decisions LIMIT 1 FOR UPDATE"))
        assert len(tally_new_decisions(hasty.store)) == 4
    assert len(tally_new_decisions(hasty.store)) == 1


def test_a_frozen_database_is_an_outage_and_not_an_endless_wait(hasty, servers):
    try:
        with pytest.raises(Outage, match="did not answer"), hasty.store.write() as work:
            work.lock_subject("s")
            servers.postgres.freeze()
            work.sql.execute(text("SELECT 1"))
    finally:
        servers.postgres.thaw()
    assert hasty.verify("s", slips.genuine(5)).outcome is Outcome.ACCEPTED


def test_verdicts_wait_for_a_hung_redis_once_at_most_and_operators_are_told(counter, servers):
    subject, store, watch = counter.enrolled(), counter.store, CacheWatch()

    def alerts():
        return [alert.reason for alert in list_alerts(store, ADMIN) if alert.station is None]

    servers.redis.freeze()
    try:
        assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
        assert store.cache.away.locked()
        replies = [counter.verify(subject, slips.BLANK) for _ in range(3)]
        assert [reply.outcome for reply in replies] == ["recapture", "recapture", "referred"]
        for _ in range(FAILED_POLLS):
            watch.poll(store)
        assert (alerts(), store.check()) == (["cache_away"], False)
    finally:
        servers.redis.thaw()
    eventually(lambda: (store.cache.for_probe(subject, counter.profile.matcher) or [None])[0])
    watch.poll(store)
    assert (alerts(), store.check()) == ([], True)


def test_services_follow_a_fail_over_and_never_settle_on_a_standby(servers, tmp_path):
    ports = Ports(tmp_path / "database-ports.json")
    first, second = (f"127.0.0.1:{ports.claim(name)}" for name in ("first", "second"))

    def url(*hosts):
        return f"postgresql://inkgate:test@{','.join(hosts)}/inkgate"

    def ask(host, query):
        with psycopg.connect(url(host), autocommit=True) as connection:
            return connection.execute(query).fetchone()[0]

    with ExitStack() as cleanup:
        old = private_postgres(tmp_path / "first.log", first.split(":")[1], cleanup)
        eventually(lambda: ask(first, "SELECT 1"))
        private_standby(old, url(first), tmp_path / "second.log", second.split(":")[1], cleanup)
        settings = servers.everything("sqlite") | {"database_url": url(first, second)}
        stack = cleanup.enter_context(deployed(tmp_path, **settings))
        subject = stack.enrolled()
        written = ask(first, "SELECT pg_current_wal_lsn()")
        eventually(lambda: ask(second, f"SELECT pg_last_wal_replay_lsn() >= '{written}'"))

        # The old primary comes back as a standby, at its old address, first in the list.
        old.kill()
        (old.child.command[2] / "standby.signal").touch()
        eventually(lambda: old.start() or ask(first, "SELECT pg_is_in_recovery()"))
        assert stack.command("status").returncode == 1
        alone = stack.settings.model_copy(update={"database_url": None}).model_dump()
        for only_the_standby in (url(first), f"{url(first)}?target_session_attrs=any"):
            with pytest.raises(Outage, match="read-only"):
                Store(Settings(**alone | {"database_url": only_the_standby})).check()

        assert ask(second, "SELECT pg_promote()")
        with stack.local() as station:
            assert station.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
        stack.stack.wait_until_ready()
