"""What needs a second person cannot be done by one, and does not get stuck."""

import pytest

from inkgate.errors import Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.access.operators import logged_in
from inkgate.operations.access.sign_on import sign_on
from inkgate.operations.reviewing.reviews import settle
from inkgate.operations.reviewing.waiting import count_waiting
from inkgate.vocabulary import Outcome, Review, Scope
from support import slips
from support.counter import ADMIN, Counter
from support.hosts import by, host_of, refer, refusal


@pytest.fixture
def counter(new_store):
    return Counter(new_store(four_eyes=True))


def test_four_eyes_guard_high_risk_confirmations_and_replacements(counter):
    subject, host = counter.enrolled(), host_of(counter)
    assert counter.verify(subject, slips.stranger(0), risk="high").outcome is Outcome.REJECTED
    rejection = f"/reviews/{counter.latest().id}/correct"
    review = refer(counter, subject, risk="high") + "/confirm"
    for route, more, before in (
        (review, {}, "referred"),
        (rejection, {"answer": "confirmed"}, "rejected"),
    ):
        first = host.post(route, json=by("a", **more)).json()
        assert (first["final_outcome"], first["proposed_by"]) == (before, "a")
        assert [each["id"] for each in host.get("/reviews?proposed=true").json()] == [first["id"]]
        assert refusal(host.post(route, json=by("A", **more))) == (409, "same_person")
        assert host.post(route, json=by("b", **more)).json()["final_outcome"] == "accepted"
    low = host.post(refer(counter, subject, 200) + "/confirm", json=by("a"))
    assert low.json()["final_outcome"] == "accepted"

    replacement = {"subject": subject, "station": "till", "replace": True, "operator": "a"}
    for _ in range(2):
        assert refusal(host.post("/enrolments", json=replacement)) == (409, "needs_approval")
    assert counter.enrol(subject, slips.stranger(1)).reason == "no_enrolment"
    approving = f"/replacements/{subject}"
    assert refusal(host.post(approving, json={"reviewer": "a"})) == (409, "same_person")
    assert host.post(approving, json={"reviewer": "b"}).json()["approved_by"] == "b"
    assert [host.post("/enrolments", json=replacement).status_code for _ in range(2)] == [201, 409]
    assert host.post("/enrolments", json=replacement | {"operator": "b"}).status_code == 201


@pytest.mark.parametrize("names", [("ann", None), (None, "ann"), (None, None)])
def test_a_token_that_once_names_nobody_cannot_replace_a_signature_alone(counter, names):
    asked, host = (
        {"subject": counter.enrolled(), "station": "till", "replace": True},
        host_of(counter),
    )
    for name in names:
        answer = host.post("/enrolments", json=asked | {"operator": name})
        assert answer.status_code == 409 and refusal(answer)[1] == "needs_approval"


def test_another_sites_request_leaves_an_approved_replacement_standing(counter):
    subject = counter.enrolled()
    counter.add_station("far", site="south")
    scopes = Scope.ENROLMENTS, Scope.REVIEWS
    home, away = (host_of(counter, *scopes, sites=[site]) for site in ("main", "south"))
    asked = {"subject": subject, "station": "till", "replace": True, "operator": "a"}
    home.post("/enrolments", json=asked)
    assert count_waiting(counter.store, ADMIN)["reviews"] == 1
    home.post(f"/replacements/{subject}", json={"reviewer": "b"}).raise_for_status()
    other = away.post("/enrolments", json=asked | {"station": "far", "operator": "c"})
    assert refusal(other) == (409, "other_request")
    assert home.post("/enrolments", json=asked).status_code == 201


def test_a_vouch_teaches_nothing_at_high_risk_until_two_people_have_confirmed(counter):
    subject, host = counter.enrolled(), host_of(counter)
    review = refer(counter, subject, risk="high")
    assert host.post(f"/visits/{counter.latest().id}/vouch").json()["signatures"] == 0
    for name, references in (("a", 5), ("b", 6)):
        host.post(f"{review}/confirm", json=by(name)).raise_for_status()
        assert len(counter.references(subject)) == references


def test_the_first_reviewers_wish_to_add_the_signature_is_kept(counter):
    subject, host = counter.enrolled(), host_of(counter)
    review = refer(counter, subject, risk="high")
    host.post(f"{review}/confirm", json=by("a", add_reference=True)).raise_for_status()
    assert len(counter.references(subject)) == 5
    host.post(f"{review}/confirm", json=by("b")).raise_for_status()
    assert counter.references(subject)[5:] == ["confirmed"]


def test_people_who_sign_on_are_told_apart_by_the_provider_and_not_by_name(counter):
    def signed_on(sub, name):
        claims = {"sub": sub, "preferred_username": name, "roles": ["inkgate-administrator"]}
        return logged_in(counter.store, sign_on(counter.store, claims))

    refer(counter, counter.enrolled(), risk="high")
    review = counter.latest().id
    assert (
        settle(counter.store, signed_on("1", "ann"), review, Review.CONFIRMED).proposed_by == "ann"
    )
    with pytest.raises(Refusal, match="someone other than ann"):
        settle(counter.store, signed_on("1", "anne"), review, Review.CONFIRMED)
    namesake = settle(counter.store, signed_on("2", "ann"), review, Review.CONFIRMED)
    assert namesake.final_outcome is Outcome.ACCEPTED


@pytest.mark.parametrize("ending", ["refused", "declined", "withdrawn", "lapsed"])
def test_a_proposed_overturn_can_end_and_leaves_the_rejection_as_it_was(counter, ending):
    host = host_of(counter)
    counter.verify(counter.enrolled(), slips.stranger(0), risk="high")
    review = f"/reviews/{counter.latest().id}"
    host.post(f"{review}/correct", json=by("a", answer="confirmed")).raise_for_status()
    assert count_waiting(counter.store, ADMIN)["reviews"] == 1
    if ending == "lapsed":
        counter.pass_time(hours=25)
        assert host.get(review).json()["proposed_by"] is None
        delete_expired(counter.store)
    else:
        route, name = {"refused": ("refuse", "b"), "declined": ("withdraw", "b")}.get(
            ending, ("withdraw", "a")
        )
        host.post(f"{review}/{route}", json=by(name)).raise_for_status()
        kind = host.get(review).json()["history"][-1]["kind"]
        assert kind == ending.replace("refused", "declined")
    found = counter.latest()
    assert (found.final_outcome, found.review, found.proposed_by) == ("rejected", None, None)
    assert count_waiting(counter.store, ADMIN)["reviews"] == 0
    again = host.post(f"{review}/correct", json=by("b", answer="confirmed")).json()
    assert (again["final_outcome"], again["proposed_by"]) == ("rejected", "b")
    assert refusal(host.post(f"{review}/confirm", json=by("b"))) == (409, "same_person")
    assert host.post(f"{review}/confirm", json=by("a")).json()["final_outcome"] == "accepted"
