"""Any order of opening, signing, redelivering, cancelling and erasing keeps to a simple model."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from inkgate.operations.enrolling.enrolments import cancel_enrolment, enrolment_of, open_enrolment
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import list_subjects
from inkgate.vocabulary import Outcome, Reason
from support import slips
from support.counter import ADMIN


class Enrolling(RuleBasedStateMachine):
    def __init__(self, counter, reached):
        super().__init__()
        self.counter, self.store, self.reached = counter, counter.store, reached
        self.subject = slips.new_name()
        self.references = 0
        self.sent = []
        self.open(3)

    @rule(need=st.sampled_from([3, 4]))
    def open(self, need):
        open_enrolment(self.store, ADMIN, self.subject, "till", need, replace=True)
        self.need, self.taken, self.unusable = need, set(), 0

    @rule(numbers=st.lists(st.sampled_from([0, 1, 2, 3, 4, None]), min_size=2, max_size=6))
    def sign(self, numbers):
        for number in numbers:
            slip = slips.BLANK if number is None else slips.genuine(number)
            reply = self.counter.enrol(self.subject, slip)
            self.sent.append((slip, reply))
            self.reached.add(reply.outcome)
            assert (reply.outcome, reply.reason) == self.expect(number)

    def expect(self, number):
        if not self.need:
            return Outcome.INVALID, Reason.NO_ENROLMENT
        if number is None or number in self.taken:
            self.unusable += 1
            reason = Reason.BLANK if number is None else Reason.DUPLICATE
            return (Outcome.RECAPTURE, reason) if self.unusable < 3 else (Outcome.REFERRED, None)
        self.taken.add(number)
        self.unusable = 0
        if len(self.taken) < self.need:
            return Outcome.SAMPLE_TAKEN, None
        self.references, self.need = self.need, None
        return Outcome.ENROLLED, None

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def redeliver(self, data):
        slip, reply = self.sent[data.draw(st.integers(0, len(self.sent) - 1))]
        assert self.counter.enrol(self.subject, slip, capture_id=reply.capture_id) == reply

    @precondition(lambda self: self.need)
    @rule()
    def cancel(self):
        cancel_enrolment(self.store, ADMIN, self.subject)
        self.need = None

    @precondition(lambda self: self.references)
    @rule()
    def erase(self):
        erase(self.store, ADMIN, self.subject)
        self.references, self.need = 0, None

    @invariant()
    def the_record_agrees(self):
        enrolment = enrolment_of(self.store, ADMIN, self.subject)
        expected = self.need and (len(self.taken), self.need)
        assert (enrolment and (enrolment.have, enrolment.need)) == expected
        assert (
            sum(each.references for each in list_subjects(self.store, self.subject))
            == self.references
        )


def test_enrolment_follows_the_model(counter):
    reached = set()
    run_state_machine_as_test(
        lambda: Enrolling(counter, reached),
        settings=settings(max_examples=10, stateful_step_count=12),
    )
    assert Outcome.ENROLLED in reached
