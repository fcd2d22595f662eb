"""What hosts are told without asking, and what Prometheus is."""

import subprocess
from collections import Counter
from datetime import timedelta
from itertools import product

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import func, select, update

from inkgate.errors import Refusal
from inkgate.monitor.backlogs import measure_backlogs
from inkgate.monitor.events import post_events
from inkgate.monitor.expiry import delete_expired
from inkgate.monitor.tallies import tally_new_decisions
from inkgate.operations.reviewing import reviews
from inkgate.runtime.settings import Settings
from inkgate.store.tables import Event, StoredVisit
from inkgate.vocabulary import Review
from support import slips
from support.counter import ADMIN
from support.hosts import receiving
from support.programs import program
from support.servers import ROOT, eventually


def owed(store):
    with store.read() as work:
        return work.sql.scalar(select(func.count()).where(Event.webhook_due_at.is_not(None)))


def test_every_ending_is_told_as_it_was_however_late_the_receiver_comes_back(counter):
    store, subject = counter.store, counter.enrolled()
    counter.verify(subject, slips.BLANK, transaction="asked again")
    counter.verify(subject, slips.stranger(0), transaction="overturned")
    reviews.correct(store, ADMIN, counter.latest().id, Review.CONFIRMED, "A broken wrist.")
    for number in (0, 1):  # the second joins the first one's review, which then lapses
        counter.verify(subject, slips.genuine(number), transaction="copies")
    tally_new_decisions(store)

    with store.write() as work:
        long_ago = work.now - timedelta(days=2)
        work.sql.execute(update(StoredVisit).filter_by(transaction="copies").values(at=long_ago))
    measure_backlogs(store)
    assert REGISTRY.get_sample_value("inkgate_reviews_waiting") == 1
    assert REGISTRY.get_sample_value("inkgate_review_oldest_seconds") // 86400 == 2
    assert REGISTRY.get_sample_value("inkgate_visits_referred_ratio") == 1 / 2
    delete_expired(store)

    count = owed(store)
    with receiving(refusals=count) as receiver:
        post_events(store, receiver.webhook)
        assert (len(receiver.ids), owed(store)) == (count, count)
        with store.write() as work:
            work.sql.execute(update(Event).values(webhook_due_at=work.now))
        eventually(lambda: post_events(store, receiver.webhook) or not owed(store))
    assert len(set(receiver.ids)) == len(receiver.taken) == count
    assert receiver.events(None) == [("outcome.final", "enrolled")]
    assert receiver.events("asked again") == []
    assert receiver.events("overturned") == [
        ("outcome.final", "rejected"),
        ("outcome.final", "accepted"),
        ("review.corrected", "accepted"),
    ]
    told = [each for each in receiver.taken if each["data"]["transaction"] == "copies"]
    assert Counter((each["type"], each["data"]["review"]) for each in told) == {
        ("review.opened", "pending"): 2,
        **dict.fromkeys(product(["outcome.final", "review.settled"], ["joined", "lapsed"]), 1),
    }


@pytest.mark.parametrize("secret", [None, "whsec_c2hvcnQ=", "not base64!"])
def test_events_are_never_sent_unsigned_or_under_a_weak_key(tmp_path, secret):
    with pytest.raises(Refusal, match="INKGATE_WEBHOOK_SECRET"):
        Settings(data_dir=tmp_path, events_url="http://127.0.0.1:1", webhook_secret=secret)


def test_the_alert_rules_pass_promtool():
    promtool = program("promtool", package="prometheus")
    subprocess.run(
        [promtool, "test", "rules", ROOT / "deploy/prometheus/rules.test.yml"], check=True
    )
