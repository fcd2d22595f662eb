"""Any order of events keeps to the product's principles. Values only: no server and no engine."""

from collections import Counter
from datetime import timedelta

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

from inkgate.rules import learning, replays
from inkgate.rules.four_eyes import Person
from inkgate.rules.replays import FingerprintKind
from inkgate.rules.reviews import Effect
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason, Review, Risk, VisitResult
from support.branch import ANSWERS, LEARN_FROM, LOCK_AFTER, NEED, Branch

stations = st.sampled_from(["north", "north", "south"])
transactions = st.sampled_from([None, "a", "a", "b"])
people = st.sampled_from([Person("ann"), Person("ben")])
# None is a blank slip.
scores = st.sampled_from([9, 3, 0, 0, -2.5, -5, None])


class Events(RuleBasedStateMachine):
    """All that can happen to a branch, and what must hold after each event."""

    def __init__(self, reached):
        super().__init__()
        self.branch = Branch(reached)

    @initialize(four_eyes=st.booleans())
    def start(self, four_eyes):
        self.branch.four_eyes = four_eyes

    @rule(minutes=st.sampled_from([1, 6, 16, 121]))
    def wait(self, minutes):
        self.branch.now += timedelta(minutes=minutes)

    @rule(station=stations)
    def open(self, station):
        self.branch.open(station)

    @precondition(lambda self: self.branch.enrolment)
    @rule()
    def cancel(self):
        self.branch.enrolment = None

    @precondition(lambda self: self.branch.queue)
    @rule()
    def erase(self):
        self.branch.erase()

    @precondition(lambda self: self.branch.queue)
    @rule()
    def give_the_id_to_someone_else(self):
        self.branch.probe(5, 1, "north", Risk.LOW, None, late=True)
        self.branch.erase()
        self.branch.start_enrolled()
        self.branch.drain()

    @rule(station=stations, times=st.integers(1, NEED), late=st.booleans())
    def sign(self, station, times, late):
        self.branch.sign(station, times, late)

    @rule(station=stations, late=st.booleans())
    def enrol_again(self, station, late):
        self.branch.enrol_again(station, late)

    @rule(
        score=scores,
        times=st.integers(1, 4),
        station=stations,
        risk=st.sampled_from(Risk),
        transaction=transactions,
        late=st.sampled_from([False, False, True]),
    )
    def probe(self, score, times, station, risk, transaction, late):
        self.branch.probe(score, times, station, risk, transaction, late)

    @rule(looks=st.lists(st.tuples(scores, transactions), min_size=2, max_size=4))
    def sign_for_several_transactions(self, looks):
        for score, transaction in looks:
            self.branch.probe(score, 1, "north", Risk.LOW, transaction, late=False)

    @rule(data=st.data(), station=stations, transaction=transactions)
    def send_an_old_slip(self, data, station, transaction):
        branch, slip = self.branch, one_of(data, self.branch.slips)
        branch.send(Purpose.VERIFY, slip, station, Risk.LOW, branch.created_at, False, transaction)

    @precondition(lambda self: self.branch.queue)
    @rule()
    def drain(self):
        self.branch.drain()

    @precondition(lambda self: self.branch.tries.locked)
    @rule()
    def unlock(self):
        self.branch.start_afresh()

    @precondition(lambda self: any(each.review for each in self.branch.visits.values()))
    @rule(data=st.data(), answer=st.sampled_from([Review.CONFIRMED, *ANSWERS]), by=people)
    def review(self, data, answer, by):
        visit = one_of(data, [each for each in self.branch.visits.values() if each.review])
        named = one_of(data, self.branch.captures_of(visit))
        self.branch.answer(visit, answer, by, named, add=data.draw(st.booleans()))

    @precondition(lambda self: self.branch.answered())
    @rule(data=st.data(), answer=st.sampled_from(ANSWERS), by=people)
    def correct(self, data, answer, by):
        visit = one_of(data, self.branch.answered())
        named = one_of(data, self.branch.captures_of(visit))
        self.branch.answer(visit, answer, by, named, correcting=True)

    @precondition(lambda self: self.branch.visits)
    @rule(data=st.data())
    def vouch(self, data):
        self.branch.vouch(one_of(data, [each for each in self.branch.decided if each.visit]))

    @precondition(lambda self: self.branch.visits)
    @rule(data=st.data())
    def dispute(self, data):
        self.branch.dispute(one_of(data, [each for each in self.branch.decided if each.visit]))

    @precondition(lambda self: self.branch.visits)
    @rule()
    def back_up(self):
        self.branch.back_up()

    @precondition(lambda self: self.branch.backup)
    @rule()
    def restore(self):
        self.branch.restore()

    @invariant()
    def a_forger_has_three_tries(self):
        assert len(self.branch.guesses) <= LOCK_AFTER
        assert self.branch.tries.locked == (len(self.branch.guesses) == LOCK_AFTER)

    @invariant()
    def a_locked_subject_has_one_review_at_a_station_for_a_transaction(self):
        waiting = Counter(
            (each.station, each.transaction)
            for each in self.branch.current()
            if each.review is Review.PENDING and not each.looks
            if each.concern in (Concern.LOCKED, Concern.TOO_MANY_RECAPTURES)
        )
        assert max(waiting.values(), default=0) <= 1

    @invariant()
    def a_verdict_belongs_to_one_transaction(self):
        for visit in self.branch.visits.values():
            own = self.branch.captures_of(visit)
            assert {(each.station, each.transaction) for each in own} == {
                (visit.station, visit.transaction)
            }
            assert {each.id for each in visit.signatures} <= {each.id for each in own}

    @invariant()
    def every_reference_has_grounds_in_its_own_visit(self):
        for visit in self.branch.visits.values():
            own = {each.id: each for each in self.branch.captures_of(visit)}
            said = {word for each in own.values() for word in each.said}
            for id_, origin in learning.references_from(visit, self.branch.four_eyes).items():
                self.branch.reached[f"a {origin} reference"] += 1
                assert visit.id not in self.branch.journal, "a dispute is for good"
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
                if self.branch.four_eyes and visit.risk is Risk.HIGH:
                    assert visit.final_result is VisitResult.ACCEPTED


def one_of(data, choices):
    return data.draw(st.sampled_from(choices))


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
            seed(number)(lambda: Events(reached)),
            settings=settings(max_examples=400, stateful_step_count=40),
        )
        if (+reached).keys() >= wanted:
            break
    assert (+reached).keys() >= wanted


def test_a_queued_sample_does_not_land_in_an_enrolment_that_a_restore_brought_back():
    branch = Branch(Counter())
    branch.open("north")
    branch.back_up()
    branch.enrol_again("north", late=True)
    branch.restore()
    branch.drain()
    assert branch.enrolment and not branch.samples
