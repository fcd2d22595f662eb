"""The report, and thresholds that are set from the record."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import insert

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.reports.coverage import Coverage
from inkgate.operations.reports.report import make_report
from inkgate.operations.reports.retuning import retune
from inkgate.rules.looks import Policy, decide
from inkgate.signature import ENGINE_VERSION, Profile
from inkgate.store.tables import Decision, StoredVisit
from inkgate.vocabulary import Risk
from support import slips
from support.counter import ADMIN, NEVER_SURE
from support.hosts import by, host_of

EVERYTHING = Coverage(ADMIN)
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
POLICY = Policy(accept=(3, 2), reject=-5, alone=2)


def invent_cheques(counter, scores):
    """A day for each hundred."""
    counter.use_policy(POLICY, [Risk.LOW])
    counter.use_policy(Policy((-1,), -5), [Risk.MINIMAL])
    decisions, visits = [], []
    for number, score in enumerate(scores):
        id_, outcome = f"{number:032x}", decide(POLICY.unattended(), [score])
        both = {"id": id_, "at": NOON + timedelta(days=number // 100), "risk": "low"}
        both |= {"station": "sorter", "site": "main", "accept_from": 2, "reject_below": -5}
        both["concern"] = "borderline" if outcome == "referred" else None
        decisions.append(
            both
            | {"capture_id": id_, "visit_id": id_, "digest": b"", "outcome": outcome.value}
            | {"score": score, "look": 1, "matcher": "strokes", "engine_version": ENGINE_VERSION}
        )
        visits.append(
            both
            | {"decision_id": id_, "began_at": both["at"], "result": outcome.value, "mean": score}
            | {"reference_count": 5, "unattended": True, "disputed": False}
            | {"vouched": [], "removed": []}
        )
    with counter.store.write() as work:
        work.connection.execute(insert(Decision), decisions)
        work.connection.execute(insert(StoredVisit), visits)


def test_the_report_counts_what_happened_and_what_people_said(counter):
    few, many, host = counter.enrolled(samples=3), counter.enrolled(), host_of(counter)
    counter.add_station("far", site="south", shadow=True)
    counter.verify(few, slips.genuine(5), transaction="denied")
    host.post(f"/visits/{counter.latest().id}/dispute")
    counter.verify(few, slips.stranger(0))
    for file in (slips.genuine(5), slips.BLANK):
        counter.verify(many, file, station="far")
    usual = counter.profile
    counter.use_policy(NEVER_SURE)
    for number in (6, 7):
        counter.verify(many, slips.genuine(number))
    reviewed = counter.latest()
    host.post(f"/reviews/{reviewed.id}/refuse", json=by("a"))

    report = make_report(counter.store, EVERYTHING, usual, candidate=usual)
    assert [(each.references, list(each.counts.values())) for each in report.by_references] == [
        (3, [1, 0, 1, 0]),
        (5, [1, 2, 0, 0]),
    ]
    assert (report.outcomes.shares["referred"], report.in_shadow) == (0.4, 2)
    assert report.referrals == {"borderline": 1, "blank": 1}
    (band,) = report.reviews
    assert band.score_from <= reviewed.mean_score < band.score_below
    assert +Counter(band.counts) == {"refused": 1}
    assert [each.transaction for each in report.latest_disputed] == ["denied"]
    assert [dict(each) for each in report.candidate.changes] == [
        {"was": "referred", "would_be": "accepted", "visits": 1, "refused_or_disputed": 1}
    ]
    for scope, visits in (
        (Coverage(ADMIN, site="south"), 2),
        (Coverage(ADMIN, station="till"), 3),
        (Coverage(Actor("clerk", ("main",)), site="south"), 0),
        (Coverage(ADMIN, until=reviewed.at - timedelta(days=1)), 0),
    ):
        assert make_report(counter.store, scope, usual).outcomes.visits == visits
    assert host.get("/report?station=far").json()["in_shadow"] == 2


def test_each_threshold_and_each_day_has_its_true_figures(counter):
    chance = random.Random(0)
    scores = [chance.gauss(3 - number // 100, 3) for number in range(300)]
    invent_cheques(counter, scores)
    report = make_report(counter.store, EVERYTHING, counter.profile, counter.profile)
    assert (report.candidate.visits, report.candidate.changes) == (300, [])
    for each in report.thresholds:
        assert each.referred == pytest.approx(sum(-5 <= s < each.accept_from for s in scores) / 300)
        assert each.forgers_passing == pytest.approx(
            counter.profile.tier().error_rates(each.accept_from)[0]
        )
    for number, day in enumerate(report.drift):
        own = sorted(scores[100 * number :][:100])
        assert (day.day, day.visits) == (NOON.date() + timedelta(days=number), 100)
        assert (day.lowest_tenth, day.median) == pytest.approx((own[9], own[49]), abs=0.05)
    assert len(report.drift) == 3


def test_thresholds_are_set_for_a_share_of_referrals_at_a_stated_price(counter):
    chance = random.Random(0)
    scores = [chance.gauss(3, 3) for _ in range(1000)]
    invent_cheques(counter, scores)
    made = retune(counter.store, EVERYTHING, counter.profile, 0.2)
    bar = made.profile.policy().for_one_look
    assert sum(-5 <= score < bar for score in scores) == 200
    assert made.referred == pytest.approx((sum(-5 <= score < 2 for score in scores) / 1000, 0.2))
    assert (
        made.forgers[0] < made.forgers[1] == pytest.approx(made.profile.tier().error_rates(bar)[0])
    )
    assert (
        Profile.model_validate_json(made.profile.model_dump_json(exclude_defaults=True))
        == made.profile
    )

    with pytest.raises(Refusal, match="keep strangers out"):
        retune(counter.store, EVERYTHING, counter.profile, 0.02)
    with pytest.raises(Refusal, match="the record has 0"):
        retune(counter.store, Coverage(ADMIN, until=NOON), counter.profile, 0.2)
