"""A verdict belongs to one transaction, and every visit ends."""

import pytest

from inkgate.monitor.events import post_events
from inkgate.monitor.expiry import delete_expired
from inkgate.monitor.tallies import tally_new_decisions
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.rules.looks import Policy
from support import slips
from support.counter import ADMIN, NEVER_SURE
from support.hosts import by, host_of, receiving, refusal, unzipped


def sign(counter, subject, file, transaction=None):
    counter.verify(subject, file, transaction=transaction)
    return counter.latest()


def taught_by(counter, subject):
    """The captures that have become references."""
    counter.references(subject)
    references = on_file(counter.store, ADMIN, subject).references
    return [each.decision_id for each in references if each.decision_id]


@pytest.mark.parametrize("names", [("1", "2"), ("1", None), (None, "2")])
def test_no_look_is_helped_by_another_transactions_score(counter, names):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1e6, 0), reject=-1e6))
    first, second = (sign(counter, subject, slips.genuine(5 + n), names[n]) for n in (0, 1))
    assert (first.reason, second.reason) == ("sign_again", "sign_again")
    assert describe_subject(counter.store, subject).failures == 2

    # Each visit is still there for its own next look. The later try stands until it is accepted.
    for number, (earlier, failures) in enumerate([(first, 1), (second, 0)], 7):
        last = sign(counter, subject, slips.genuine(number), earlier.transaction)
        assert (last.outcome, last.visit_id) == ("accepted", earlier.visit_id)
        assert describe_subject(counter.store, subject).failures == failures


def test_vouching_for_one_transaction_teaches_nothing_of_another(counter):
    subject = counter.enrolled(samples=3)
    counter.use_policy(NEVER_SURE)
    sign(counter, subject, slips.stranger(0), "forged")
    genuine = sign(counter, subject, slips.genuine(5), "genuine")
    host_of(counter).post(f"/visits/{genuine.id}/vouch").raise_for_status()
    assert taught_by(counter, subject) == [genuine.id]


def test_a_locked_customers_cheques_each_have_a_review_of_their_own(counter):
    subject, host = counter.enrolled(), host_of(counter)
    counter.lock(subject)
    cheques = [sign(counter, subject, slips.genuine(5 + n), f"cheque {n}") for n in range(3)]
    assert len(host.get("/reviews").json()) == 3
    for each in cheques:
        answer = host.post(f"/reviews/{each.id}/confirm", json=by("a", add_reference=True))
        assert answer.json()["final_outcome"] == "accepted"
    assert host.post(f"/visits/{cheques[0].id}/dispute").json()["captures"] == [cheques[0].id]
    assert taught_by(counter, subject) == [each.id for each in cheques[1:]]


def test_a_look_that_would_be_rejected_alone_is_in_no_acceptance(counter):
    own, other = (counter.score_of(slip) for slip in (slips.genuine(5), slips.stranger(0)))
    bar = ((own + other) / 2 + other) / 2  # under their mean, and over the stranger's score
    counter.use_policy(Policy(accept=(1e6, bar), reject=bar))
    subject, host = counter.enrolled(), host_of(counter)
    first, last = (sign(counter, subject, slip) for slip in (slips.genuine(5), slips.stranger(0)))
    assert (first.reason, last.outcome) == ("sign_again", "referred")

    # Nor can it be added, though it came last. The answer can name the other.
    review = f"/reviews/{last.id}"
    assert [each["addable"] for each in host.get(review).json()["signatures"]] == [True, False]
    for named in (None, last.id):
        answer = host.post(f"{review}/confirm", json=by("a", add_reference=True, signature=named))
        assert refusal(answer) == (409, "nothing_to_learn")
    host.post(f"{review}/confirm", json=by("a", add_reference=True, signature=first.id))
    assert taught_by(counter, subject) == [first.id]


def test_a_strangers_signature_that_joined_a_review_is_not_confirmed_by_mistake_or_added(counter):
    subject, host = counter.enrolled(), host_of(counter)
    counter.lock(subject)
    own, last = (sign(counter, subject, slip) for slip in (slips.genuine(5), slips.stranger(5)))
    confirm = f"/reviews/{last.id}/confirm"
    assert host.post(confirm, json=by("a", add_reference=True)).status_code == 409
    assert refusal(host.post(confirm, json=by("a", signature=own.id))) == (409, "other_signature")
    assert (counter.latest().review, taught_by(counter, subject)) == ("pending", [])


def test_a_vouched_reference_goes_when_the_next_look_rejects_its_visit(counter):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1e6, 1e6), reject=counter.score_of(slips.genuine(5)) - 1))
    first = sign(counter, subject, slips.genuine(5))
    host_of(counter).post(f"/visits/{first.id}/vouch").raise_for_status()
    assert taught_by(counter, subject) == [first.id]
    assert sign(counter, subject, slips.stranger(0)).outcome == "rejected"
    assert describe_subject(counter.store, subject).references == 5
    assert taught_by(counter, subject) == []


@pytest.mark.parametrize("order", [("refuse", "vouch"), ("vouch", "refuse")])
def test_nothing_is_learned_from_a_capture_that_joined_a_refused_review(counter, order):
    subject, host = counter.enrolled(), host_of(counter)
    counter.lock(subject)
    joined, last = (sign(counter, subject, slips.genuine(number)) for number in (5, 6))
    for step in order:
        if step == "refuse":
            host.post(f"/reviews/{last.id}/refuse", json=by("a")).raise_for_status()
        else:
            host.post(f"/visits/{joined.id}/vouch")
        counter.references(subject)
    assert taught_by(counter, subject) == []


def test_an_abandoned_visit_ends_and_the_host_is_told_once(counter):
    subject = counter.enrolled()
    counter.use_policy(NEVER_SURE)
    sign(counter, subject, slips.genuine(5), "left")
    with receiving() as receiver:
        for minutes, told in ((4, 0), (1, 1), (5, 1)):
            counter.pass_time(minutes=minutes)
            for duty in (tally_new_decisions, delete_expired):
                duty(counter.store)
            post_events(counter.store, receiver.webhook)
            assert receiver.events("left") == [("outcome.final", "recapture")] * told
    assert receiver.taken[-1]["data"]["visit_result"] == "abandoned"
    late = sign(counter, subject, slips.genuine(6), "left")
    assert (late.reason, late.look, late.visit_result) == ("sign_again", 1, "open")


def test_the_evidence_gives_the_mean_and_the_threshold_that_decided(counter):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1000, 1), reject=-1000))
    for number in (5, 6):
        counter.verify(subject, slips.genuine(number), transaction="t")
    last, first = find_outcomes(counter.store, ADMIN, transaction="t")
    mean = (first.score + last.score) / 2
    page = unzipped(host_of(counter).get("/evidence?transaction=t").content)["index.html"].decode()
    assert f"was {first.score:.3f}. Accept from 1000.000" in page
    assert f"2 signatures was {mean:.3f}. Accept from 1.000" in page
    assert last.mean_score == pytest.approx(mean)
