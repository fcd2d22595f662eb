"""Any order of events keeps to the product's principles. Values only: no server and no engine."""

from collections import Counter
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import seed, settings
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
from inkgate.rules import enrolments, lateness, learning, recaptures, replays, reviews, visits
from inkgate.rules.finding import Finding, recapture, referred
from inkgate.rules.four_eyes import Person
from inkgate.rules.looks import Look, Policy
from inkgate.rules.replays import FingerprintKind
from inkgate.rules.reviews import Answer, Effect, Reviewing
from inkgate.rules.tries import Tries, verify
from inkgate.rules.visits import Visit
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason, Review, Risk, VisitResult

POLICIES = {Risk.LOW: Policy((2, 1.5, 1), -2), Risk.HIGH: Policy((4, 3.5, 3), -2)}
POLICIES[Risk.MINIMAL] = Policy((0, -0.5, -1), -2)
LOCK_AFTER, NEED, LEARN_FROM = 3, 3, 4
CAPTURE_LIFE, ENROLMENT_LIFE, REVIEW_LIFE = (timedelta(minutes=each) for each in (5, 15, 120))
ANSWERS = [Review.CONFIRMED, Review.REFUSED, Review.IDENTIFIED, Review.CLOSED]
IDENTIFYING = Review.CONFIRMED, Review.IDENTIFIED
# What a backup holds.
RECORD = "created_at", "enrolled_at", "enrolment", "samples", "template", "tries", "fingerprints"
RECORD += "visits", "decided", "spent", "guesses"

stations = st.sampled_from(["north", "north", "south"])
transactions = st.sampled_from([None, "a", "a", "b"])
people = st.sampled_from([Person("ann"), Person("ben")])
# None is a blank slip.
scores = st.sampled_from([9, 3, 0, 0, -2.5, -5, None])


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
    transaction: str | None = None
    id: str = ""
    at: datetime | None = None
    finding: Finding | None = None
    visit: str | None = None
    template: int | None = None
    began_a_try: bool = False
    said: set = field(default_factory=set)  # what was said of this very capture


class Branch(RuleBasedStateMachine):
    """One subject id at two stations. It loads, calls and saves, as the handlers do."""

    def __init__(self, reached):
        super().__init__()
        self.reached, self.names = reached, count()
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.queue, self.slips, self.backup = [], [], None
        self.erase()

    def tick(self):
        self.now += timedelta(seconds=1)

    @initialize(four_eyes=st.booleans())
    def start(self, four_eyes):
        self.four_eyes = four_eyes
        self.start_enrolled()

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
        self.spent, self.guesses, self.visits = set(), [], {}
        self.backup, self.journal = None, set()

    @precondition(lambda self: self.queue)
    @rule()
    def give_the_id_to_someone_else(self):
        self.probe(5, 1, "north", Risk.LOW, None, late=True)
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
        transaction=transactions,
        late=st.sampled_from([False, False, True]),
    )
    def probe(self, score, times, station, risk, transaction, late):
        for _ in range(times):
            slip = self.new_slip(score)
            self.send(Purpose.VERIFY, slip, station, risk, self.created_at, late, transaction)

    @rule(looks=st.lists(st.tuples(scores, transactions), min_size=2, max_size=4))
    def sign_for_several_transactions(self, looks):
        for score, transaction in looks:
            self.probe(score, 1, "north", Risk.LOW, transaction, late=False)

    @rule(data=st.data(), station=stations, transaction=transactions)
    def send_an_old_slip(self, data, station, transaction):
        slip = data.draw(st.sampled_from(self.slips))
        self.send(Purpose.VERIFY, slip, station, Risk.LOW, self.created_at, False, transaction)

    @precondition(lambda self: self.queue)
    @rule()
    def drain(self):
        while self.queue:
            self.decide(self.queue.pop(0))

    @precondition(lambda self: self.tries.locked)
    @rule()
    def unlock(self):
        self.start_afresh()

    @precondition(lambda self: any(each.review for each in self.visits.values()))
    @rule(data=st.data(), answer=st.sampled_from([Review.CONFIRMED, *ANSWERS]), by=people)
    def review(self, data, answer, by):
        self.answer(data, [each for each in self.visits.values() if each.review], answer, by)

    @precondition(lambda self: self.answered())
    @rule(data=st.data(), answer=st.sampled_from(ANSWERS), by=people)
    def correct(self, data, answer, by):
        self.answer(data, self.answered(), answer, by, correcting=True)

    @precondition(lambda self: self.visits)
    @rule(data=st.data())
    def vouch(self, data):
        capture = data.draw(st.sampled_from([each for each in self.decided if each.visit]))
        with suppress(Refusal):
            self.save(learning.vouch(self.visits[capture.visit], capture.id), capture.transaction)
            capture.said.add("vouched")

    @precondition(lambda self: self.visits)
    @rule(data=st.data())
    def dispute(self, data):
        capture = data.draw(st.sampled_from([each for each in self.decided if each.visit]))
        self.save(replace(self.visits[capture.visit], disputed=True), capture.transaction)
        self.journal.add(capture.visit)

    @precondition(lambda self: self.visits)
    @rule()
    def back_up(self):
        self.backup = deepcopy({name: getattr(self, name) for name in RECORD})

    def would_reopen_an_enrolment_for_anothers_samples(self):
        """A known fault, which has a test of its own below."""
        old = self.backup["enrolment"]
        samples = [each for each in self.queue if each.purpose is Purpose.ENROL]
        return old and any(each.meant_for != old.opened_at for each in samples)

    @precondition(lambda self: self.backup)
    @precondition(
        lambda self: not (self.backup and self.would_reopen_an_enrolment_for_anothers_samples())
    )
    @rule()
    def restore(self):
        vars(self).update(deepcopy(self.backup))
        for disputed in self.journal & self.visits.keys():
            self.reached["a restore repeated a dispute"] += not self.visits[disputed].disputed
            self.visits[disputed] = replace(self.visits[disputed], disputed=True)

    @invariant()
    def a_forger_has_three_tries(self):
        assert len(self.guesses) <= LOCK_AFTER
        assert self.tries.locked == (len(self.guesses) == LOCK_AFTER)

    @invariant()
    def a_locked_subject_has_one_review_at_a_station_for_a_transaction(self):
        waiting = Counter(
            (each.station, each.transaction)
            for each in self.current()
            if each.review is Review.PENDING and not each.looks
            if each.concern in (Concern.LOCKED, Concern.TOO_MANY_RECAPTURES)
        )
        assert max(waiting.values(), default=0) <= 1

    @invariant()
    def a_verdict_belongs_to_one_transaction(self):
        for visit in self.visits.values():
            own = self.captures_of(visit)
            assert {(each.station, each.transaction) for each in own} == {
                (visit.station, visit.transaction)
            }
            assert {each.id for each in visit.signatures} <= {each.id for each in own}

    @invariant()
    def every_reference_has_grounds_in_its_own_visit(self):
        for visit in self.visits.values():
            own = {each.id: each for each in self.captures_of(visit)}
            said = {word for each in own.values() for word in each.said}
            for id_, origin in learning.references_from(visit, self.four_eyes).items():
                self.reached[f"a {origin} reference"] += 1
                assert visit.id not in self.journal, "a dispute is for good"
                assert visit.review is not Review.REFUSED
                assert any(each.risk is not Risk.MINIMAL for each in own.values())
                assert visit.result is not VisitResult.REJECTED or visit.review is Review.CONFIRMED
                assert own[id_].slip.score >= -2 and own[id_].finding.concern is not Concern.REPLAY
                if origin == "learned":
                    assert (
                        own[id_].slip.score >= LEARN_FROM and own[id_].finding.outcome == "accepted"
                    )
                else:
                    assert origin in said
                if self.four_eyes and visit.risk is Risk.HIGH:
                    assert visit.final_result is VisitResult.ACCEPTED

    def new_slip(self, score):
        self.slips.append(Slip(next(self.names), score))
        return self.slips[-1]

    def captures_of(self, visit):
        return [each for each in self.decided if each.visit == visit.id]

    def as_it_stands(self, visit):
        return reviews.as_it_stands(visit, self.enrolled_at, self.now, REVIEW_LIFE)

    def current(self):
        return [self.as_it_stands(each) for each in reversed(self.visits.values())]

    def answered(self):
        ended = self.visits.values()
        return [each for each in ended if each.review in ANSWERS or each.result == "rejected"]

    def save(self, visit, transaction):
        """Whatever was done for that transaction changes one of its own visits, and no other."""
        assert visit.transaction == self.visits.get(visit.id, visit).transaction == transaction
        self.visits[visit.id] = visit

    def start_afresh(self):
        self.tries, self.guesses = self.tries.cleared(), []
        for visit in self.visits.values():
            if visit.result is VisitResult.OPEN:
                self.visits[visit.id] = replace(visit, result=VisitResult.ABANDONED)

    def answer(self, data, among, answer, by, correcting=False):
        self.tick()
        before = data.draw(st.sampled_from(among))
        *_, capture = own = self.captures_of(before)
        named, add = data.draw(st.sampled_from(own)), data.draw(st.booleans())
        comparable = capture.slip.score is not None and capture.template is not None
        reviewing = Reviewing(self.as_it_stands(before), self.tries, comparable, self.four_eyes)
        given = Answer(answer, by, self.now, "a note", named.id, add and not correcting)
        try:
            done = (
                reviewing.correct(given, 0, LOCK_AFTER) if correcting else reviewing.settle(given)
            )
        except Refusal as refusal:
            self.reached[f"refused as {refusal.reason}"] += 1
            return
        self.reached[done.effect] += 1
        self.reached[answer] += 1
        self.save(done.visit, capture.transaction)
        if given.add and answer is Review.CONFIRMED:
            named.said.add("confirmed")
        if done.effect is Effect.SETTLED:
            assert before.review is Review.PENDING, "a review is settled once"
            assert self.now - before.at <= REVIEW_LIFE
            assert capture.template in (None, self.template), "by today's references"
        if done.visit.review is not before.review and done.visit.review in visits.JUDGEMENTS:
            assert comparable
        confirmed = done.visit.review is Review.CONFIRMED and before.review is not Review.CONFIRMED
        if confirmed and self.four_eyes and before.risk is Risk.HIGH:
            assert before.proposal.by != by, "it takes two"

        since = own[0] if before.mean is not None else capture
        tried_since = any(each.began_a_try and each.at > since.at for each in self.decided)
        if tried_since:
            self.reached["a review came after later tries"] += 1
            assert done.tries == self.tries, "a review speaks only for its own visit"
        elif (
            done.effect is Effect.SETTLED and answer in IDENTIFYING and capture.template is not None
        ):
            assert not done.tries.locked
        self.tries, self.guesses = done.tries, self.guesses if done.tries.failures else []

    def send(self, purpose, slip, station, risk, meant_for, late, transaction=None):
        self.tick()
        capture = Capture(purpose, slip, station, risk, self.now, meant_for, transaction)
        if late:
            self.queue.append(capture)
        else:
            self.decide(capture)

    def decide(self, capture):
        self.tick()
        capture.id, capture.at = f"{next(self.names):06}", self.now
        theirs = self.created_at and lateness.is_theirs(capture.received_at, self.created_at)
        capture.template = self.template if theirs else None
        step = self.take if capture.purpose is Purpose.ENROL else self.judge
        finding = lateness.expiry(capture.received_at, self.now, CAPTURE_LIFE)
        finding = capture.finding = finding or step(capture, theirs)
        self.reached[finding.cause or finding.outcome] += 1
        if finding.outcome is not Outcome.INVALID:
            assert self.now - capture.received_at <= CAPTURE_LIFE
        if finding.outcome is Outcome.REFERRED and not capture.visit:
            self.refer(capture, finding.concern)
        self.decided.append(capture)

    def arrival_of(self, capture):
        where = "subject", capture.station, capture.transaction
        return Visit(capture.id, *where, self.now, NEED, capture.id, self.now, capture.risk)

    def refer(self, capture, concern, *signatures):
        arrival = replace(self.arrival_of(capture), signatures=signatures)
        total = None if capture.template is None else self.tries.total
        visit = visits.refer(self.current(), arrival, concern, total)
        self.reached["a capture joined a review"] += bool(self.visits.get(visit.id, arrival).review)
        self.save(visit, capture.transaction)
        capture.visit = visit.id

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
            self.start_afresh()
            for sample in self.samples:
                self.remember(sample, FingerprintKind.REFERENCE)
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
        arrival = self.arrival_of(capture)
        done = verify(before, self.current(), arrival, look, POLICIES, LOCK_AFTER, LEARN_FROM)
        self.tries = done.tries
        if standing := replays.fingerprint_kind(look, done.finding, done.visit or arrival):
            self.remember(slip, standing)
        if done.visit:
            self.check_look(capture, before, done.visit, done.finding)
            self.save(done.visit, capture.transaction)
            capture.visit = done.visit.id
        else:
            assert self.tries == before, "what could not have been accepted costs nothing"
            self.refer(capture, done.finding.concern, done.signature)
        return done.finding

    def check_look(self, capture, before, visit, finding):
        looks = [*self.captures_of(visit), capture]
        assert len(looks) <= 3 and self.now - looks[0].at < timedelta(minutes=5)
        assert all(each.finding.reason is Reason.SIGN_AGAIN for each in looks[:-1])
        if len(looks) == 1:
            assert not before.locked
            capture.began_a_try = True
            self.guesses.append(capture.id)
        elif self.guesses[-1:] != [visit.id]:
            self.reached["a visit went on after another began"] += 1
        scores = [each.slip.score for each in looks]
        mean = sum(scores) / len(scores)
        passes = all(mean >= POLICIES[each.risk].accept[len(looks) - 1] for each in looks)
        assert (finding.outcome is Outcome.ACCEPTED) == (passes and min(scores) >= -2)
        assert (finding.outcome is Outcome.REJECTED) == (mean < -2)
        if finding.outcome is Outcome.ACCEPTED:
            assert capture.slip not in self.spent, "only a fresh signature is accepted"
            self.spent.add(capture.slip)
            # At minimal risk it clears only its own try.
            earlier_stand = all(each.risk is Risk.MINIMAL for each in looks)
            left = [each for each in self.guesses if each != visit.id]
            self.guesses = [each for each in left if each > visit.id or earlier_stand]

    def remember(self, slip, standing):
        known = [(slip.name, standing), *self.fingerprints]
        old = set(replays.forgotten(known))
        self.fingerprints = [each for each in known if each[0] not in old]


def test_the_principles_hold_in_any_order_of_events(monkeypatch):
    monkeypatch.setitem(replays.KEPT, FingerprintKind.UNACCEPTED, 2)
    reached = Counter()
    wanted = {
        *(Outcome.ACCEPTED, Outcome.REJECTED, Reason.SIGN_AGAIN, Reason.EXPIRED, *ANSWERS),
        *(Concern.BORDERLINE, Concern.LOCKED, Concern.REPLAY, Concern.TOO_MANY_RECAPTURES),
        "an enrolment was protected",
        "a sample came after its enrolment",
        "a review came after later tries",
        "a probe came after its id changed hands",
        "a capture joined a review",
        "a visit went on after another began",
        "a restore repeated a dispute",
        *(f"a {origin} reference" for origin in ("learned", "vouched", "confirmed")),
        *(f"refused as {reason}" for reason in ("review_over", "other_signature")),
        *(Effect.PROPOSED, Effect.SETTLED, Effect.CORRECTED),
    }
    # Hypothesis draws on constants in the source, so any edit can change which orders it tries.
    for number in range(10):
        run_state_machine_as_test(
            seed(number)(lambda: Branch(reached)),
            settings=settings(max_examples=400, stateful_step_count=40),
        )
        if (+reached).keys() >= wanted:
            break
    assert (+reached).keys() >= wanted


@pytest.mark.xfail(
    strict=True, raises=AssertionError, reason="A restore reopens the backup's open enrolments."
)
def test_a_queued_sample_does_not_land_in_an_enrolment_that_a_restore_brought_back():
    branch = Branch(Counter())
    branch.start(four_eyes=False)
    branch.open("north")
    branch.back_up()
    branch.enrol_again("north", late=True)
    branch.restore()
    branch.drain()
