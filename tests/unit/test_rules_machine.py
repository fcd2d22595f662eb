"""Any order of events keeps to the product's principles. Values only: no server and no engine."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from inkgate.errors import Refusal
from inkgate.rules import enrolments, lateness, recaptures, replays, reviews
from inkgate.rules.finding import Finding, recapture, referred
from inkgate.rules.looks import Look, Policy
from inkgate.rules.replays import Standing
from inkgate.rules.reviews import Referral
from inkgate.rules.tries import Tries, Visit, verify
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason, Review, Risk

POLICIES = {Risk.LOW: Policy((2, 1.5, 1), -2), Risk.HIGH: Policy((4, 3.5, 3), -2)}
LOCK_AFTER, NEED = 3, 3
CAPTURE_LIFE, ENROLMENT_LIFE, REVIEW_LIFE = (timedelta(minutes=each) for each in (5, 15, 120))
ANSWERS = [Review.CONFIRMED, Review.REFUSED, Review.IDENTIFIED, Review.CLOSED]

stations = st.sampled_from(["north", "north", "south"])
# None is a blank slip.
scores = st.sampled_from([5, 3, 0, -5, -5, None])


@dataclass(frozen=True)
class Slip:
    name: int
    score: float | None


@dataclass
class Capture:
    """With what the test knows and the rules do not: for whom it was meant, and what followed."""

    purpose: Purpose
    slip: Slip
    station: str
    risk: Risk
    received_at: datetime
    meant_for: object
    at: datetime | None = None
    finding: Finding | None = None
    referral: Referral | None = None
    template: int | None = None
    tried_since: bool = False


class Branch(RuleBasedStateMachine):
    """One subject id at two stations. It loads, calls and saves, as the handlers do."""

    def __init__(self, reached):
        super().__init__()
        self.reached, self.names = reached, count()
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.queue, self.slips = [], []
        self.erase()

    def tick(self):
        self.now += timedelta(seconds=1)

    @initialize()
    def start_enrolled(self):
        self.open("north")
        self.sign("north", NEED, late=False)

    @rule(minutes=st.sampled_from([1, 6, 16, 121]))
    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)

    @rule(station=stations)
    def open(self, station):
        self.tick()
        before = self.enrolment
        try:
            self.enrolment = enrolments.begin(before, station, NEED, self.now, ENROLMENT_LIFE)
        except Refusal:
            self.reached["an enrolment was protected"] += 1
            return
        assert not before or before.station == station or before.expires_at <= self.now
        self.created_at, self.samples = self.created_at or self.now, []

    @precondition(lambda self: self.enrolment)
    @rule()
    def cancel(self):
        self.enrolment = None

    @precondition(lambda self: self.queue)
    @rule()
    def erase(self):
        self.created_at = self.enrolled_at = self.enrolment = self.template = None
        self.tries, self.fingerprints, self.decided = Tries(), [], []
        self.spent, self.guesses = set(), 0

    @precondition(lambda self: self.queue)
    @rule()
    def give_the_id_to_someone_else(self):
        self.probe(5, 1, "north", Risk.LOW, late=True)
        self.erase()
        self.start_enrolled()
        self.drain()

    @rule(station=stations, times=st.integers(1, NEED), late=st.booleans())
    def sign(self, station, times, late):
        for _ in range(times):
            meant_for = self.enrolment and self.enrolment.opened_at
            self.send(Purpose.ENROL, self.new_slip(5), station, Risk.LOW, meant_for, late)

    @rule(station=stations, late=st.booleans())
    def enrol_again(self, station, late):
        self.open(station)
        self.sign(station, NEED, late)

    @rule(
        score=scores,
        times=st.integers(1, 4),
        station=stations,
        risk=st.sampled_from(Risk),
        late=st.sampled_from([False, False, True]),
    )
    def probe(self, score, times, station, risk, late):
        for _ in range(times):
            self.send(Purpose.VERIFY, self.new_slip(score), station, risk, self.created_at, late)

    @rule(data=st.data(), station=stations)
    def send_an_old_slip(self, data, station):
        slip = data.draw(st.sampled_from(self.slips))
        self.send(Purpose.VERIFY, slip, station, Risk.LOW, self.created_at, late=False)

    @precondition(lambda self: self.queue)
    @rule()
    def drain(self):
        while self.queue:
            self.decide(self.queue.pop(0))

    @precondition(lambda self: self.tries.locked)
    @rule()
    def unlock(self):
        self.tries, self.guesses = self.tries.cleared(), 0

    @precondition(lambda self: any(each.referral for each in self.decided))
    @rule(data=st.data(), answer=st.sampled_from(ANSWERS))
    def review(self, data, answer):
        self.tick()
        capture = data.draw(st.sampled_from([each for each in self.decided if each.referral]))
        before, referral = self.tries, self.as_it_stands(capture)
        try:
            self.tries = reviews.settle(referral, answer, before)
        except Refusal:
            self.reached[f"a {referral.review} review was refused"] += 1
            return
        self.reached[answer] += 1
        assert capture.referral.review is Review.PENDING, "a review is settled once"
        assert self.now - capture.referral.at <= REVIEW_LIFE
        assert capture.template == self.template, "it was compared with today's references"
        capture.referral = replace(referral, review=answer)
        if reviews.final_outcome(Outcome.REFERRED, answer) is not Outcome.REFERRED:
            assert capture.slip.score is not None and capture.template is not None
        if capture.tried_since:
            self.reached["a review came after later tries"] += 1
            assert self.tries == before, "a review speaks only for its own visit"
        elif answer in (Review.CONFIRMED, Review.IDENTIFIED) and capture.template is not None:
            assert not self.tries.locked
            self.guesses = 0

    @invariant()
    def a_forger_has_three_tries(self):
        assert self.guesses <= LOCK_AFTER
        assert self.tries.locked == (self.guesses == LOCK_AFTER)

    @invariant()
    def a_locked_subject_has_one_review_at_a_station(self):
        waiting = Counter(
            each.station
            for each in self.waiting()
            if each.finding.concern in (Concern.LOCKED, Concern.TOO_MANY_RECAPTURES)
        )
        assert max(waiting.values(), default=0) <= 1

    def new_slip(self, score):
        self.slips.append(Slip(next(self.names), score))
        return self.slips[-1]

    def as_it_stands(self, capture):
        state = reviews.state(capture.referral, self.enrolled_at, self.now, REVIEW_LIFE)
        return replace(capture.referral, review=state)

    def waiting(self):
        referrals = (each for each in self.decided if each.referral)
        return [each for each in referrals if self.as_it_stands(each).review is Review.PENDING]

    def send(self, purpose, slip, station, risk, meant_for, late):
        self.tick()
        capture = Capture(purpose, slip, station, risk, self.now, meant_for)
        if late:
            self.queue.append(capture)
        else:
            self.decide(capture)

    def decide(self, capture):
        self.tick()
        theirs = self.created_at and lateness.is_theirs(capture.received_at, self.created_at)
        step = self.take if capture.purpose is Purpose.ENROL else self.judge
        finding = lateness.expiry(capture.received_at, self.now, CAPTURE_LIFE)
        finding = capture.finding = finding or step(capture, theirs)
        self.reached[finding.cause or finding.outcome] += 1
        if finding.outcome is not Outcome.INVALID:
            assert self.now - capture.received_at <= CAPTURE_LIFE
        if finding.outcome is Outcome.REFERRED:
            self.refer(capture, theirs)
        capture.at = self.now
        self.decided.append(capture)

    def refer(self, capture, theirs):
        for earlier in self.waiting():
            joins = reviews.joins(capture.finding.concern, earlier.finding.concern)
            if joins and earlier.station == capture.station:
                earlier.referral = replace(earlier.referral, review=Review.JOINED)
        capture.template = self.template
        compared = bool(theirs) and self.template is not None
        total = self.tries.total if compared else None
        capture.tried_since = not compared
        comparable = compared and capture.slip.score is not None
        capture.referral = Referral(Review.PENDING, self.now, comparable, total)

    def take(self, capture, theirs):
        enrolment = self.enrolment
        if not (
            theirs and enrolment and enrolment.takes(capture.station, capture.received_at, self.now)
        ):
            if enrolment and capture.meant_for not in (None, enrolment.opened_at):
                self.reached["a sample came after its enrolment"] += 1
            return enrolments.NO_ENROLMENT
        assert capture.meant_for == enrolment.opened_at, "a late sample lands on nobody else"
        assert capture.station == enrolment.station and self.now < enrolment.expires_at
        finding = enrolments.take_sample(replace(enrolment, have=len(self.samples)))
        self.samples.append(capture.slip)
        if finding.outcome is Outcome.ENROLLED:
            assert len(self.samples) == NEED
            self.template, self.enrolled_at, self.enrolment = next(self.names), self.now, None
            self.tries, self.guesses = self.tries.cleared(), 0
            for sample in self.samples:
                self.remember(sample, Standing.REFERENCE)
                self.spent.add(sample)
        return finding

    def judge(self, capture, theirs):
        slip = capture.slip
        if slip.score is None:
            probes = [each for each in reversed(self.decided) if each.purpose is Purpose.VERIFY]
            run = recaptures.run_length([(each.at, each.finding) for each in probes], self.now)
            finding = recaptures.bound(recapture(Reason.BLANK), run)
            lately = [each for each in probes[:2] if self.now - each.at < timedelta(minutes=1)]
            if [each.finding.reason for each in lately] == [Reason.BLANK] * 2:
                assert finding.outcome is Outcome.REFERRED, "nobody scans again for ever"
            return finding
        if not theirs or self.template is None:
            if self.template is not None:
                self.reached["a probe came after its id changed hands"] += 1
            return referred(Concern.UNKNOWN_SUBJECT)
        assert capture.meant_for == self.created_at, "an erased subject's probe is not judged"

        replay = any(name == slip.name for name, _ in self.fingerprints)
        look, before = Look(slip.score, capture.risk, NEED, replay), self.tries
        arrival = Visit(str(next(self.names)), capture.station, self.now)
        done = verify(before, look, arrival, POLICIES, LOCK_AFTER)
        self.tries = done.tries
        if standing := replays.standing_of(look, done.finding):
            self.remember(slip, standing)
        self.check_verification(capture, before, arrival, done)
        return done.finding

    def check_verification(self, capture, before, arrival, done):
        if done.finding.concern in (Concern.REPLAY, Concern.LOCKED):
            assert self.tries == before, "what could not have been accepted costs nothing"
            return
        looks, visit = done.visit.looks, done.visit
        assert len(looks) <= 3 and visit.station == capture.station
        assert self.now - visit.began_at < timedelta(minutes=5)
        if visit.id == arrival.id:
            assert not before.locked
            self.guesses += 1
            for earlier in self.decided:
                earlier.tried_since = True
        mean = sum(look.score for look in looks) / len(looks)
        if done.finding.outcome is Outcome.ACCEPTED:
            assert capture.slip not in self.spent, "only a fresh signature is accepted"
            assert all(mean >= POLICIES[look.risk].accept[len(looks) - 1] for look in looks)
            self.spent.add(capture.slip)
            self.guesses = 0
        if done.finding.outcome is Outcome.REJECTED:
            assert mean < POLICIES[capture.risk].reject

    def remember(self, slip, standing):
        known = [(slip.name, standing), *self.fingerprints]
        old = set(replays.forgotten(known))
        self.fingerprints = [each for each in known if each[0] not in old]


def test_the_principles_hold_in_any_order_of_events(monkeypatch):
    monkeypatch.setitem(replays.KEPT, Standing.UNACCEPTED, 2)
    reached = Counter()
    run_state_machine_as_test(
        lambda: Branch(reached), settings=settings(max_examples=150, stateful_step_count=40)
    )
    assert reached.keys() >= {
        *(Outcome.ACCEPTED, Outcome.REJECTED, Reason.SIGN_AGAIN, Reason.EXPIRED, *ANSWERS),
        *(Concern.BORDERLINE, Concern.LOCKED, Concern.REPLAY, Concern.TOO_MANY_RECAPTURES),
        "an enrolment was protected",
        "a sample came after its enrolment",
        "a review came after later tries",
        "a probe came after its id changed hands",
        "a lapsed review was refused",
        "a joined review was refused",
    }
