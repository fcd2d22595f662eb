"""`make faults` runs these with thousands of captures."""

from sqlalchemy import text

from inkgate.operations.upkeep.dead_letters import list_dead_letters, remove_dead_letters
from inkgate.protocol.topology import QUEUES
from support import sabotage
from support.counter import ADMIN
from support.fault_run import LONG_RUN, SLOW, FaultRun


def test_nothing_is_lost_or_counted_twice_while_everything_is_killed(deployment, servers, database):
    # The short form kills everything on PostgreSQL, and on SQLite only the workers that write most.
    everything = database == "postgresql" or LONG_RUN
    workers = QUEUES if everything else ("enrolment-model", "verifier")
    victims = [(str(service), deployment.processes(service)[0]) for service in workers]
    if everything:
        victims += [("redis", servers.redis), ("rabbitmq", servers.rabbitmq)]
    if database == "postgresql":
        victims += [("postgres", servers.postgres)]
    run = FaultRun(deployment)
    run.run(victims, LONG_RUN)
    faults = run.faults()
    print(f"\n{database}: {run.summary()}; faults: {dict(faults)}")
    assert not faults
    assert run.sent > (100 if everything else 20)
    assert list_dead_letters(deployment.store) == []
    deployment.stack.wait_until_ready()


def test_the_run_fails_without_idempotency(lone_deployment):
    def change(statement):
        with lone_deployment.store.write() as work:
            work.sql.execute(text(statement))

    unique = "uq_decisions_station_capture_id"
    change(f"ALTER TABLE decisions DROP CONSTRAINT {unique}")
    with lone_deployment.sabotaged("no_idempotency", "verifier"):
        run = FaultRun(lone_deployment)
        run.run([("quality-gate", lone_deployment.processes("quality-gate")[0])], 0)
        faults = run.faults()
    change(
        "DELETE FROM decisions WHERE id NOT IN "
        "(SELECT min(id) FROM decisions GROUP BY station, capture_id)"
    )
    change(f"ALTER TABLE decisions ADD CONSTRAINT {unique} UNIQUE (station, capture_id)")
    # What the killed gate forwarded twice has one decision id, and crashed the broken verifier.
    remove_dead_letters(lone_deployment.store, ADMIN, None, retry=False)
    print(f"\nwithout idempotency: {run.summary()}; faults: {dict(faults)}")
    assert faults["decided_twice"]


@SLOW
def test_the_run_fails_without_confirms(lone_deployment, servers, monkeypatch):
    with lone_deployment.sabotaged("no_confirms", *QUEUES), monkeypatch.context() as patch:
        sabotage.no_confirms(patch.setattr)
        run = FaultRun(lone_deployment)
        run.run([("rabbitmq", servers.rabbitmq)], 0)
        faults = run.faults(patience=10)
    print(f"\nwithout confirms: {run.summary()}; faults: {dict(faults)}")
    assert faults["lost"]
