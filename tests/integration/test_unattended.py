"""Stations with nobody beside them, stations in shadow, and minimal risk."""

import io
from datetime import timedelta

import pytest
from PIL import Image
from sqlalchemy import select

from inkgate.monitor.tallies import tally_new_decisions
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.presence import next_review
from inkgate.operations.reviewing.reviews import pending_reviews
from inkgate.operations.subjects.listing import describe_subject
from inkgate.protocol.codec import encode
from inkgate.protocol.messages import Capture, Lookup
from inkgate.rules.looks import Policy
from inkgate.store.tables import Event, Subject
from inkgate.vocabulary import Risk
from support import slips
from support.counter import ADMIN, NEVER_SURE, Counter
from support.hosts import by, host_of, refusal


@pytest.fixture
def counter(new_store):
    counter = Counter(new_store(station_captures_per_minute=1))
    counter.add_station("sorter", unlimited=False, unattended=True)
    counter.add_station("pilot", unlimited=False, shadow=True)
    return counter


def sort(counter, subject, file, station="sorter", **options):
    return counter.verify(subject, file, station=station, **options)


def events(counter):
    tally_new_decisions(counter.store)
    with counter.store.read() as work:
        return [each.decision_id for each in work.sql.scalars(select(Event))]


def test_each_capture_is_a_whole_visit_with_its_own_review_and_event(counter):
    subject = counter.enrolled()
    counter.use_policy(NEVER_SURE)
    files = slips.genuine(5), slips.genuine(6), slips.genuine(5), slips.BLANK, slips.BLANK, b"junk"
    replies = [sort(counter, subject, file) for file in files]
    assert {each.outcome for each in replies} == {"referred"}
    assert [each.reason for each in replies] == [None] * 3 + ["blank", "blank", "unreadable"]
    assert len({each.prompt for each in replies}) == 1

    reviews = host_of(counter).get("/reviews").json()[::-1]
    causes = ["borderline", "borderline", "replay", "blank", "blank", "unreadable"]
    assert [each["reason"] for each in reviews] == causes
    assert {each["id"] for each in reviews} <= set(events(counter))
    assert counter.alert_reasons() == {"replay"}


def test_it_has_a_threshold_of_its_own(counter):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1e6, 1e6), reject=-1e6, alone=0))
    assert sort(counter, subject, slips.genuine(5)).outcome == "accepted"
    assert (counter.latest().accept_from, counter.latest().profile) == (0, counter.profile.name)
    assert counter.verify(subject, slips.genuine(6)).reason == "sign_again"


@pytest.mark.parametrize("redis_is_emptied", [False, True])
def test_it_changes_nothing_for_the_customer_at_a_counter(counter, redis_is_emptied):
    subject, host = counter.enrolled(), host_of(counter)
    counter.verify(subject, slips.stranger(0))
    counter.verify(subject, slips.BLANK)
    cheques = *map(slips.stranger, (1, 2, 3)), slips.genuine(5), *[slips.BLANK] * 3
    outcomes = [sort(counter, subject, file).outcome for file in cheques]
    assert outcomes == ["rejected"] * 3 + ["accepted"] + ["referred"] * 3
    host.post(f"/reviews/{counter.latest().id}/close", json=by("a", identified=True))
    assert describe_subject(counter.store, subject).failures == 1
    if redis_is_emptied:
        counter.flush_redis()
    assert [counter.verify(subject, slips.BLANK).outcome for _ in "12"] == ["recapture", "referred"]


def test_it_is_not_slowed_and_its_captures_do_not_expire(counter):
    subject = counter.enrolled()
    assert {sort(counter, f"nobody {n}", slips.genuine(5)).outcome for n in range(22)} == {
        "referred"
    }
    assert counter.alert_reasons() == {"unknown_subject"}
    counter.pass_time(days=1)
    body = encode(Capture(purpose="verify", subject=subject, file=slips.genuine(5)))
    assert counter.in_flight(body, "sorter", waited=timedelta(hours=9))().outcome == "accepted"


def test_a_kiosk_cannot_call_itself_unattended(counter):
    reply = counter.verify(counter.enrolled(), slips.stranger(0), unattended=True)
    assert (reply.outcome, reply.reason) == ("invalid", "attended_station")
    assert counter.latest().purpose == "enrol"


def test_a_customer_at_a_counter_comes_first_among_the_reviews(counter):
    names = ["cheque 1", "counter 1", "cheque 2", "counter 2", "cheque 3"]
    for name in names:
        sort(counter, name, slips.genuine(5), "sorter" if "cheque" in name else "till")
    listed, last = [], ""
    while page := pending_reviews(counter.store, ADMIN, last, limit=2):
        listed, last = listed + page, page[-1].id
    assert [each.subject for each in listed] == [names[n] for n in (3, 1, 4, 2, 0)]
    assert next_review(counter.store, ADMIN, after=listed[2].id) == listed[0].id


def test_a_capture_names_its_page(counter):
    front, back = (Image.open(io.BytesIO(each)) for each in (slips.genuine(5), slips.stranger(0)))
    front.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[back])
    subject = counter.enrolled()
    replies = [sort(counter, subject, file.getvalue(), page=page) for page in (None, 1, 2, 3)]
    assert [each.reason or each.outcome for each in replies] == [
        *("several_pages", "accepted", "rejected", "unreadable")
    ]


def test_nothing_follows_from_a_capture_in_shadow(counter):
    subject, host = counter.enrolled(), host_of(counter)
    before = events(counter)
    files = slips.genuine(5), *map(slips.stranger, range(3)), slips.genuine(0), slips.BLANK
    replies = [sort(counter, subject, file, "pilot") for file in files]
    replies.append(counter.send(encode(Lookup()), "pilot", replies[0].capture_id))
    assert {(each.outcome, each.review) for each in replies} == {("referred", None)}
    assert counter.send(b"malformed", "pilot").outcome == "invalid"

    found = find_outcomes(counter.store, ADMIN, subject=subject, station="pilot")[::-1]
    assert [each.shadow_outcome for each in found] == ["accepted"] + ["rejected"] * 3 + [
        "referred"
    ] * 2
    assert {(each.final_outcome, each.visit_result) for each in found} == {("referred", None)}
    assert host.get("/outcomes?outcome=accepted").json() == host.get("/reviews").json() == []
    assert (events(counter), counter.alert_reasons()) == (before, set())
    assert describe_subject(counter.store, subject).failures == 0
    assert refusal(host.post(f"/visits/{found[0].id}/vouch")) == (409, "nothing_to_learn")
    overturn = host.post(f"/reviews/{found[1].id}/correct", json=by("a", answer="confirmed"))
    assert overturn.status_code == 409
    counter.pass_time(days=31)
    assert counter.references(subject) == ["enrolled"] * 5
    sort(counter, subject, slips.genuine(5), "pilot")
    assert counter.latest().shadow_concern == "replay"
    assert sort(counter, subject, slips.genuine(5)).outcome == "accepted"


def test_minimal_risk_needs_the_stations_floor_and_the_captures_wish_and_teaches_nothing(counter):
    subject, host = counter.enrolled(), host_of(counter)
    counter.use_policy(NEVER_SURE)
    counter.use_policy(Policy(accept=(0,), reject=-1e6), [Risk.MINIMAL])
    counter.add_station("small", unattended=True, risk_floor=Risk.MINIMAL)
    asked = {"risk": Risk.MINIMAL}
    for number, station, options in ((5, "sorter", asked), (6, "small", {})):
        assert (
            sort(counter, subject, slips.genuine(number), station, **options).outcome == "referred"
        )
        assert counter.latest().risk == "low"
    assert sort(counter, subject, slips.genuine(7), "small", **asked).outcome == "accepted"
    assert refusal(host.post(f"/visits/{counter.latest().id}/vouch")) == (409, "nothing_to_learn")
    counter.pass_time(days=31)
    assert counter.references(subject) == ["enrolled"] * 5


def test_a_try_accepted_at_minimal_risk_does_not_stand_when_an_earlier_visit_ends(counter):
    subject = counter.enrolled()
    counter.use_policy(Policy(accept=(1e6, -1e5), reject=-1e6))
    counter.use_policy(Policy(accept=(-1e5,), reject=-1e6), [Risk.MINIMAL])
    counter.add_station("kiosk", risk_floor=Risk.MINIMAL)
    looks = ("a", Risk.LOW), ("b", Risk.LOW), ("c", Risk.MINIMAL), ("a", Risk.LOW)
    outcomes = [
        sort(counter, subject, slips.genuine(number), "kiosk", transaction=name, risk=risk).outcome
        for number, (name, risk) in enumerate(looks, 5)
    ]
    assert outcomes == ["recapture", "recapture", "accepted", "accepted"]
    with counter.store.read() as work:
        assert work.sql.scalars(select(Subject.failures)).one() == 1
