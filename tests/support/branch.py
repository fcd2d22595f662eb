"""A model of a bank's branch, on the rules alone. It checks each step that it takes."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count

from inkgate.errors import Refusal
from inkgate.rules import enrolments, lateness, learning, recaptures, replays, reviews, visits
from inkgate.rules.finding import Finding, recapture, referred
from inkgate.rules.looks import Look, Policy
from inkgate.rules.replays import FingerprintKind
from inkgate.rules.reviews import Answer, Effect, Reviewing
from inkgate.rules.tries import Tries, verify
from inkgate.rules.visits import Visit
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason, Review, Risk, VisitResult

POLICIES = {
    Risk.MINIMAL: Policy((0, -0.5, -1), -2),
    Risk.LOW: Policy((2, 1.5, 1), -2),
    Risk.HIGH: Policy((4, 3.5, 3), -2),
}
LOCK_AFTER, NEED, LEARN_FROM = 3, 3, 4
CAPTURE_LIFE, ENROLMENT_LIFE, REVIEW_LIFE = (timedelta(minutes=each) for each in (5, 15, 120))
ANSWERS = [Review.CONFIRMED, Review.REFUSED, Review.IDENTIFIED, Review.CLOSED]
IDENTIFYING = Review.CONFIRMED, Review.IDENTIFIED
# What a backup holds.
RECORD = "created_at", "enrolled_at", "enrolment", "samples", "template", "tries", "fingerprints"
RECORD += "visits", "decided", "spent", "guesses"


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


class Branch:
    """One subject id at two stations. It loads, calls and saves, as the handlers do."""

    def __init__(self, reached, four_eyes=False):
        """`reached` counts the cases that have come up."""
        self.reached, self.four_eyes, self.names = reached, four_eyes, count()
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.queue, self.slips = [], []
        self.erase()
        self.start_enrolled()

    def tick(self):
        self.now += timedelta(seconds=1)

    def start_enrolled(self):
        self.open("north")
        self.sign("north", NEED, late=False)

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

    def erase(self):
        self.created_at = self.enrolled_at = self.enrolment = self.template = None
        self.tries, self.fingerprints, self.decided = Tries(), [], []
        self.spent, self.guesses, self.visits = set(), [], {}
        self.backup, self.journal = None, set()

    def sign(self, station, times, late):
        for _ in range(times):
            meant_for = self.enrolment and self.enrolment.opened_at
            self.send(Purpose.ENROL, self.new_slip(5), station, Risk.LOW, meant_for, late)

    def enrol_again(self, station, late):
        self.open(station)
        self.sign(station, NEED, late)

    def probe(self, score, times, station, risk, transaction, late):
        for _ in range(times):
            slip = self.new_slip(score)
            self.send(Purpose.VERIFY, slip, station, risk, self.created_at, late, transaction)

    def drain(self):
        while self.queue:
            self.decide(self.queue.pop(0))

    def vouch(self, capture):
        with suppress(Refusal):
            self.save(learning.vouch(self.visits[capture.visit], capture.id), capture.transaction)
            capture.said.add("vouched")

    def dispute(self, capture):
        self.save(replace(self.visits[capture.visit], disputed=True), capture.transaction)
        self.journal.add(capture.visit)

    def back_up(self):
        self.backup = deepcopy({name: getattr(self, name) for name in RECORD})

    def restore(self):
        vars(self).update(deepcopy(self.backup))
        self.tick()
        self.enrolment = self.enrolment and enrolments.restored(self.enrolment, self.now)
        for disputed in self.journal & self.visits.keys():
            self.reached["a restore repeated a dispute"] += not self.visits[disputed].disputed
            self.visits[disputed] = replace(self.visits[disputed], disputed=True)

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

    def answer(self, before, answer, by, named, add=False, correcting=False):
        """Answers the review of the visit `before`, with the capture `named` on screen."""
        self.tick()
        *_, capture = own = self.captures_of(before)
        comparable = capture.slip.score is not None and capture.template is not None
        reviewing = Reviewing(self.as_it_stands(before), self.tries, comparable, self.four_eyes)
        given = Answer(answer, by, self.now, "a note", named.id, add)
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
        if kind := replays.fingerprint_kind(look, done.finding, done.visit or arrival):
            self.remember(slip, kind)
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

    def remember(self, slip, kind):
        known = [(slip.name, kind), *self.fingerprints]
        old = set(replays.forgotten(known))
        self.fingerprints = [each for each in known if each[0] not in old]
