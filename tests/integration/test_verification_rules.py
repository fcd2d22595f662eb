from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import cv2
import pytest
import redis
from sqlalchemy import event, func, select, update

from inkgate.evaluation.synthetic import Writer
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.reviews import pending_reviews
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.locks import unlock
from inkgate.rules import replays
from inkgate.rules.looks import Policy
from inkgate.runtime.profile import load_profile
from inkgate.store.cache import Cache
from inkgate.store.tables import Fingerprint, Subject, TemplateModel
from inkgate.templates import fingerprints
from inkgate.verifier import matching
from inkgate.vocabulary import Concern, MatcherName, Outcome, Purpose, Reason, Risk, Service
from support import slips
from support.counter import ADMIN, NEVER_SURE, Counter


def failures(counter, subject):
    return describe_subject(counter.store, subject).failures


def redis_of(counter):
    return redis.Redis.from_url(counter.store.settings.url("redis_url"))


def test_the_owner_is_accepted_and_a_stranger_rejected(counter):
    subject = counter.enrolled()
    reply = counter.verify(subject, slips.genuine(5), transaction="payment 7")
    assert (reply.outcome, reply.transaction) == (Outcome.ACCEPTED, "payment 7")
    assert find_outcomes(counter.store, ADMIN, transaction="payment 7")[0].outcome == "accepted"
    assert counter.verify(subject, slips.stranger(0)).outcome is Outcome.REJECTED


def test_every_kind_of_referral_looks_the_same_to_the_station(counter):
    subject = counter.enrolled()
    replies = [
        counter.verify("nobody", slips.genuine(5)),
        counter.verify(subject, slips.genuine(0)),
    ]
    replies.append([counter.verify(subject, slips.BLANK) for _ in range(3)][-1])
    replies.append([counter.verify(subject, slips.stranger(number)) for number in range(4)][-1])
    assert len({reply.model_copy(update={"capture_id": ""}) for reply in replies}) == 1
    assert {each.concern for each in find_outcomes(counter.store, ADMIN)} == {
        None,
        Concern.UNKNOWN_SUBJECT,
        Concern.REPLAY,
        Concern.TOO_MANY_RECAPTURES,
        Concern.LOCKED,
    }


def test_the_third_unusable_capture_in_a_row_is_referred_and_none_counts_as_a_try(counter):
    subject = counter.enrolled()
    first = counter.verify(subject, slips.BLANK, capture_id="first")
    assert (first.reason, "glass" in first.prompt) == (Reason.BLANK, True)
    counter.verify(subject, slips.BLANK, capture_id="first")
    assert counter.verify(subject, slips.BLANK).outcome is Outcome.RECAPTURE
    assert counter.verify(subject, slips.BLANK).outcome is Outcome.REFERRED
    assert failures(counter, subject) == 0
    (key,) = redis_of(counter).keys("inkgate:recaptures:*")
    assert 590 < redis_of(counter).ttl(key) <= 600

    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    assert counter.verify(subject, slips.BLANK).outcome is Outcome.RECAPTURE


def test_one_bad_pen_is_one_alert_and_a_redelivery_publishes_it_again_without_counting(counter):
    for subject in "abc":
        counter.verify(subject, slips.BLANK, capture_id=subject)
    counter.verify("c", slips.BLANK, capture_id="c")
    (alert,) = list_alerts(counter.store, ADMIN)
    assert (alert.reason, alert.station, alert.count) == ("blank", "till", 3)
    assert "pen" in alert.advice
    assert [each.count for each in counter.published_alerts] == [1, 2, 3, 3]


def test_three_failures_across_stations_lock_until_an_operator_unlocks(counter):
    subject = counter.enrolled()
    for number in range(3):
        counter.add_station(f"till {number}")
        reply = counter.verify(subject, slips.stranger(number), station=f"till {number}")
        assert reply.outcome is Outcome.REJECTED
    counter.flush_redis()
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.REFERRED
    assert {alert.reason for alert in list_alerts(counter.store, ADMIN)} == {"locked"}
    unlock(counter.store, ADMIN, subject)
    assert counter.verify(subject, slips.genuine(6)).outcome is Outcome.ACCEPTED
    assert list_alerts(counter.store, ADMIN) == []


def test_an_acceptance_ends_the_run_of_failures(counter):
    subject = counter.enrolled()
    for slip in (slips.stranger(0), slips.stranger(1), slips.genuine(5), slips.stranger(2)):
        counter.verify(subject, slip)
    assert failures(counter, subject) == 1


def test_parallel_tries_cannot_pass_the_lock(counter):
    subject, tries = counter.enrolled(), [slips.stranger(number) for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda slip: counter.verify(subject, slip), tries))
    assert [reply.outcome for reply in replies].count(Outcome.REJECTED) == 3


def after_the_next_match(monkeypatch, interlude):
    """Something happens between a probe's comparison and the transaction that decides it."""
    search = matching.search

    def interrupted(*arguments):
        monkeypatch.setattr(matching, "search", search)
        found = search(*arguments)
        interlude()
        return found

    monkeypatch.setattr(matching, "search", interrupted)


def test_a_copy_that_two_verifiers_match_at_once_is_accepted_once(counter, monkeypatch):
    subject, slip, replies = counter.enrolled(), slips.genuine(5), []
    after_the_next_match(monkeypatch, lambda: replies.append(counter.verify(subject, slip)))
    replies.append(counter.verify(subject, slip))
    assert [reply.outcome for reply in replies] == [Outcome.ACCEPTED, Outcome.REFERRED]
    assert counter.latest().concern is Concern.REPLAY


def test_a_template_that_was_replaced_during_the_match_accepts_nobody(counter, monkeypatch):
    subject = counter.enrolled()
    after_the_next_match(monkeypatch, lambda: counter.enrol_again(subject, range(3), writer=1))
    assert counter.verify(subject, slips.genuine(5)).outcome is not Outcome.ACCEPTED


def test_a_borderline_probe_gets_one_second_look_and_the_pair_is_one_try(counter):
    subject = counter.enrolled()
    counter.use_policy(NEVER_SURE)
    for tries in (1, 2, 3):
        assert counter.verify(subject, slips.genuine(10 + tries)).reason is Reason.SIGN_AGAIN
        assert failures(counter, subject) == tries
        assert counter.verify(subject, slips.BLANK).reason is Reason.BLANK
        assert counter.verify(subject, slips.genuine(20 + tries)).outcome is Outcome.REFERRED
        assert (counter.latest().concern, failures(counter, subject)) == (Concern.BORDERLINE, tries)
    counter.verify(subject, slips.genuine(30))
    assert counter.latest().concern is Concern.LOCKED


def test_three_looks_are_one_try_and_each_records_its_own_threshold(counter):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1e6, 1e5, 0), reject=-1e6))
    for number, threshold in (5, 1e6), (6, 1e5):
        assert counter.verify(subject, slips.genuine(number)).reason is Reason.SIGN_AGAIN
        assert (counter.latest().accept_from, failures(counter, subject)) == (threshold, 1)
    assert counter.verify(subject, slips.genuine(7)).outcome is Outcome.ACCEPTED
    assert (counter.latest().accept_from, failures(counter, subject)) == (0, 0)


def test_a_second_look_is_not_judged_by_the_better_probe(counter):
    measured, subject = counter.enrolled(), counter.enrolled()
    counter.verify(measured, slips.genuine(5))
    counter.use_policy(Policy(accept=(counter.latest().score - 1e-3,) * 2, reject=-1e6))
    assert counter.verify(subject, slips.stranger(0)).reason is Reason.SIGN_AGAIN
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.REFERRED


def test_a_second_look_must_come_soon_and_at_the_same_station(counter):
    subject = counter.enrolled()
    counter.add_station("elsewhere")
    counter.use_policy(NEVER_SURE)
    counter.verify(subject, slips.genuine(5), station="elsewhere")
    assert counter.verify(subject, slips.genuine(6)).reason is Reason.SIGN_AGAIN
    counter.pass_time(minutes=6)
    assert counter.verify(subject, slips.genuine(7)).reason is Reason.SIGN_AGAIN
    assert describe_subject(counter.store, subject).locked


def test_risk_picks_the_policy_and_a_station_cannot_go_below_its_floor(counter):
    subject = counter.enrolled()
    counter.add_station("vault", risk_floor=Risk.HIGH)
    counter.use_policy(NEVER_SURE, [Risk.HIGH])
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    assert counter.verify(subject, slips.genuine(6), risk=Risk.HIGH).reason is Reason.SIGN_AGAIN
    # Nor can the second look lower it.
    assert counter.verify(subject, slips.genuine(7), risk=Risk.LOW).outcome is Outcome.REFERRED
    reply = counter.verify(subject, slips.genuine(8), station="vault", risk=Risk.LOW)
    assert (reply.reason, counter.latest().risk) == (Reason.SIGN_AGAIN, Risk.HIGH)


@pytest.mark.parametrize("number", [2, 5], ids=["reference", "earlier probe"])
def test_a_rescaled_copy_is_referred_with_an_alert(counter, number):
    subject = counter.enrolled()
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    copy = cv2.imencode(".jpg", cv2.resize(Writer(0).sign(number), None, fx=1.3, fy=1.3))[1]
    assert counter.verify(subject, copy.tobytes()).outcome is Outcome.REFERRED
    assert [alert.reason for alert in list_alerts(counter.store, ADMIN)] == ["replay"]


def test_only_the_latest_fingerprints_are_kept(counter, monkeypatch):
    monkeypatch.setitem(replays.KEPT, replays.FingerprintKind.ACCEPTED, 2)
    monkeypatch.setattr(fingerprints, "FORGET_EVERY", 3)
    subject = counter.enrolled()
    for number in range(5, 11):
        counter.verify(subject, slips.genuine(number))
    with counter.store.read() as work:
        assert work.sql.scalar(select(func.count()).select_from(Fingerprint)) == 2
    assert counter.verify(subject, slips.genuine(10)).outcome is Outcome.REFERRED


def test_the_same_id_with_other_content_is_invalid_but_another_station_may_use_it(counter):
    subject = counter.enrolled()
    counter.add_station("elsewhere")
    first = counter.verify(subject, slips.genuine(5), capture_id="1")
    assert counter.verify(subject, slips.stranger(0), capture_id="1").reason is Reason.ID_REUSED
    assert counter.verify("other", slips.genuine(5), capture_id="1").reason is Reason.ID_REUSED
    assert counter.verify(subject, slips.genuine(5), capture_id="1") == first
    other = counter.verify(subject, slips.stranger(0), capture_id="1", station="elsewhere")
    assert other.outcome is Outcome.REJECTED


def test_an_emptied_cache_fills_again_from_the_record(counter):
    subject = counter.enrolled()
    assert len(redis_of(counter).keys("inkgate:template:*")) == 1
    counter.flush_redis()
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    (key,) = redis_of(counter).keys("inkgate:template:*")
    assert redis_of(counter).strlen(key) <= 64_000


def test_a_template_from_an_older_engine_is_rebuilt_from_its_ink(counter):
    subject = counter.enrolled()
    with counter.store.write() as work:
        old_id = work.sql.get_one(Subject, subject).template_id
        work.sql.execute(update(Subject).values(engine_version=0))
        work.sql.execute(update(TemplateModel).values(sealed_model=b"an older form"))
    counter.flush_redis()
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    with counter.store.read() as work:
        assert work.sql.get_one(Subject, subject).template_id != old_id


@pytest.mark.parametrize("matcher", [MatcherName.MORPHOLOGY, MatcherName.GRID])
def test_switching_matcher_needs_no_new_enrolment(counter, matcher):
    subject = counter.enrolled()
    counter.use(load_profile(counter.store.settings, matcher))
    scores = []
    for slip in (slips.genuine(5), slips.stranger(0)):
        counter.verify(subject, slip)
        assert counter.latest().matcher is matcher
        scores.append(counter.latest().score)
    assert scores[0] > scores[1]


def test_another_matchers_model_is_built_when_first_asked_for_and_kept(counter):
    def stored():
        with counter.store.read() as work:
            rows = work.sql.scalars(select(TemplateModel))
            return {row.matcher: row.sealed_model for row in rows}

    subject = counter.enrolled()
    assert set(stored()) == {MatcherName.STROKES}
    counter.use(load_profile(counter.store.settings, MatcherName.GRID))
    counter.verify(subject, slips.genuine(5))
    both = stored()
    assert set(both) == {MatcherName.STROKES, MatcherName.GRID}
    counter.flush_redis()
    counter.verify(subject, slips.genuine(6))
    assert stored() == both


def test_a_site_can_put_prompts_in_its_own_words(new_store, tmp_path):
    (tmp_path / "nl.toml").write_text('[prompts]\nblank = "Zet uw handtekening."\n')
    counter = Counter(new_store(wording_file=tmp_path / "nl.toml"))
    assert counter.verify("s", slips.BLANK).prompt == "Zet uw handtekening."


def test_a_stations_field_picks_one_of_two_signatures(counter):
    subject = counter.enrolled()
    form = slips.one_above_another(slips.genuine(5), slips.stranger(0))
    assert counter.verify(subject, form).reason is Reason.SEVERAL_SIGNATURES
    counter.add_station("till", field="0,0.5,1,1")
    assert counter.verify(subject, form).outcome is Outcome.REJECTED
    assert counter.verify(subject, form, field=(0, 0, 1, 0.5)).outcome is Outcome.ACCEPTED


def test_old_references_are_replays_after_any_number_of_enrolments(counter):
    subject = counter.enrolled(samples=3)
    counter.enrol_again(subject, (10, 11, 12))
    counter.enrol_again(subject, (13, 14, 15))
    for number in (0, 1, 2, 10):
        counter.verify(subject, slips.genuine(number))
        assert counter.latest().concern is Concern.REPLAY
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED


def test_a_flood_of_other_signatures_does_not_push_out_an_accepted_pair(counter, monkeypatch):
    monkeypatch.setitem(replays.KEPT, replays.FingerprintKind.UNACCEPTED, 2)
    subject, usual = counter.enrolled(), counter.profile
    counter.use_policy(NEVER_SURE)
    counter.verify(subject, slips.genuine(5))
    counter.use(usual)
    assert counter.verify(subject, slips.genuine(6)).outcome is Outcome.ACCEPTED
    for number in range(4):
        counter.verify(subject, slips.stranger(number))
    unlock(counter.store, ADMIN, subject)
    for number in (5, 6):
        counter.verify(subject, slips.genuine(number))
        assert counter.latest().concern is Concern.REPLAY


def test_a_scan_resent_under_new_ids_locks_nobody_and_makes_one_review(counter):
    subject = counter.enrolled()
    for _ in range(5):
        counter.verify(subject, slips.genuine(5))
    assert (failures(counter, subject), len(pending_reviews(counter.store, ADMIN))) == (0, 1)
    assert counter.verify(subject, slips.genuine(6)).outcome is Outcome.ACCEPTED


def test_a_capture_that_waited_too_long_expires_and_counts_nothing(counter):
    subject = counter.enrolled()

    def after(minutes, slip):
        waited = timedelta(minutes=minutes)
        with counter.store.write() as work:
            work.sql.execute(update(Subject).values(created_at=work.now - timedelta(hours=1)))
        return counter.held(Service.VERIFIER, Purpose.VERIFY, subject, slip, waited)()

    for slip in (slips.genuine(5), slips.stranger(0)):
        reply = after(5.1, slip)
        assert (reply.outcome, reply.reason) == (Outcome.INVALID, Reason.EXPIRED)
    assert (failures(counter, subject), counter.alert_reasons()) == (0, set())
    assert after(4, slips.genuine(5)).outcome is Outcome.ACCEPTED
    assert counter.latest().at - counter.latest().received_at > timedelta(minutes=3.9)


@pytest.mark.parametrize("redis_is_emptied", [False, True])
def test_bad_files_bring_help_as_recaptures_do(counter, redis_is_emptied):
    two = slips.one_above_another(slips.genuine(5), slips.stranger(0))
    replies = []
    for file in (b"not a scan", two, b"nor this", slips.BLANK):
        replies.append(counter.verify("s", file))
        if redis_is_emptied:
            counter.flush_redis()
    assert [reply.outcome for reply in replies] == ["invalid", "invalid", "referred", "referred"]
    assert {"unreadable", "several_signatures", "too_many_recaptures"} < counter.alert_reasons()
    assert len(pending_reviews(counter.store, ADMIN)) == 1


def test_redis_is_never_called_inside_a_transaction_and_verdicts_need_none(counter):
    engine, begun, calls = counter.store.engine, [], []
    event.listen(engine, "checkout", lambda *_: begun.append(True))
    event.listen(engine, "checkin", lambda *_: begun.pop())

    class Refusing(redis.Redis):
        def execute_command(self, *command, **_):
            calls.append(bool(begun))
            raise redis.ResponseError

    counter.store.cache = Cache(Refusing())
    subject = counter.enrolled(samples=3)
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    replies = [counter.verify(subject, slips.BLANK) for _ in range(3)]
    assert [reply.outcome for reply in replies] == ["recapture", "recapture", "referred"]
    assert set(calls) == {False}
