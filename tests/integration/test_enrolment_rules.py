from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from inkgate.errors import NotFound, Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import (
    cancel_enrolment,
    enrolment_of,
    finish_or_cancel,
    open_enrolment,
)
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.store.tables import StoredEnrolment
from inkgate.vocabulary import Outcome, Purpose, Reason, Service
from support import slips
from support.counter import ADMIN, Counter


def test_five_samples_enrol_and_each_reply_tells_the_progress(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    replies = [counter.enrol("s", slips.genuine(n)) for n in range(5)]
    assert [(reply.outcome, reply.have, reply.need) for reply in replies] == [
        *((Outcome.SAMPLE_TAKEN, have, 5) for have in (1, 2, 3, 4)),
        (Outcome.ENROLLED, 5, 5),
    ]
    subject = describe_subject(counter.store, "s")
    assert (subject.references, subject.low_assurance) == (5, False)
    assert subject.slant > 0
    assert subject.variability >= 0
    weights = on_file(counter.store, ADMIN, "s").grid_weights
    assert sorted(weight for row in weights for weight in row) == list(range(1, 10))


@pytest.mark.parametrize("slip", [slips.genuine(0), slips.BLANK], ids=["usable", "blank"])
def test_a_sample_needs_an_enrolment_that_is_open_at_its_own_station(counter, slip):
    counter.add_station("elsewhere")
    assert counter.enrol("s", slip).reason is Reason.NO_ENROLMENT
    open_enrolment(counter.store, ADMIN, "s", "elsewhere")
    assert counter.enrol("s", slip).reason is Reason.NO_ENROLMENT


def test_an_enrolment_expires_and_leaves_nothing(new_store):
    counter = Counter(new_store(enrolment_minutes=1e-9))
    open_enrolment(counter.store, ADMIN, "s", "till")
    assert counter.enrol("s", slips.genuine(0)).reason is Reason.NO_ENROLMENT
    delete_expired(counter.store)
    with pytest.raises(NotFound):
        describe_subject(counter.store, "s")


@pytest.mark.parametrize("samples", [2, 16])
def test_an_enrolment_takes_three_to_fifteen_samples(counter, samples):
    with pytest.raises(Refusal, match="3 to 15"):
        open_enrolment(counter.store, ADMIN, "s", "till", samples)


def test_replacing_is_explicit_and_the_old_template_serves_until_the_end(counter):
    subject = counter.enrolled()
    with pytest.raises(Refusal, match="enrolled already"):
        open_enrolment(counter.store, ADMIN, subject, "till")
    open_enrolment(counter.store, ADMIN, subject, "till", replace=True)
    for number in range(4):
        counter.enrol(subject, slips.stranger(number))
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.ACCEPTED
    assert counter.enrol(subject, slips.stranger(4)).outcome is Outcome.ENROLLED
    assert counter.verify(subject, slips.genuine(6)).outcome is Outcome.REJECTED
    assert counter.verify(subject, slips.stranger(6)).outcome is Outcome.ACCEPTED
    assert counter.alert_reasons() == {"signature_changed"}


def test_the_same_scan_twice_is_a_duplicate_but_the_same_capture_twice_counts_once(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    first = counter.enrol("s", slips.genuine(0), capture_id="one")
    assert counter.enrol("s", slips.genuine(0), capture_id="one") == first
    assert counter.enrol("s", slips.genuine(0), capture_id="two").reason is Reason.DUPLICATE
    assert enrolment_of(counter.store, ADMIN, "s").have == 1


@pytest.mark.parametrize("place", [0, 4])
def test_a_strangers_sample_is_asked_for_again_wherever_it_came(counter, place):
    open_enrolment(counter.store, ADMIN, "s", "till")
    samples = [slips.genuine(number) for number in range(4)]
    samples.insert(place, slips.stranger(0))
    last = [counter.enrol("s", sample) for sample in samples][-1]
    assert (last.reason, last.have) == (Reason.INCONSISTENT, 4)
    assert counter.enrol("s", slips.genuine(4)).outcome is Outcome.ENROLLED
    assert counter.verify("s", slips.stranger(1)).outcome is Outcome.REJECTED


def test_a_high_slant_is_prompted_once_then_enrols_as_low_assurance_and_verifies(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    assert counter.enrol("s", slips.marker_pen(0)).reason is Reason.SLANT
    replies = [counter.enrol("s", slips.marker_pen(number)) for number in range(5)]
    assert replies[-1].outcome is Outcome.ENROLLED
    assert describe_subject(counter.store, "s").low_assurance
    assert "low_assurance" in [alert.reason for alert in list_alerts(counter.store, ADMIN)]
    assert counter.verify("s", slips.marker_pen(5)).reason is not Reason.SLANT
    assert counter.verify(counter.enrolled(), slips.marker_pen(5)).reason is Reason.SLANT


def test_with_no_signer_three_samples_finish_as_low_assurance_and_two_do_not(counter):
    for subject, count in (("three", 3), ("two", 2)):
        open_enrolment(counter.store, ADMIN, subject, "till")
        for number in range(count):
            counter.enrol(subject, slips.genuine(number))
    assert finish_or_cancel(counter.store, ADMIN, "three") == 3
    assert describe_subject(counter.store, "three").low_assurance
    with pytest.raises(Refusal, match="had 2"):
        finish_or_cancel(counter.store, ADMIN, "two")
    assert enrolment_of(counter.store, ADMIN, "two") is None


def test_workers_racing_to_finish_one_subject_enrol_it_once(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    samples = [slips.genuine(number) for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda sample: counter.enrol("s", sample), samples))
    assert sorted(reply.have for reply in replies if reply.have) == [1, 2, 3, 4, 5]
    assert [reply.reason for reply in replies].count(Reason.NO_ENROLMENT) == 3
    assert len(on_file(counter.store, ADMIN, "s").references) == 5


def test_the_same_hand_enrols_again_with_no_alert(counter):
    counter.enrol_again(counter.enrolled(), (5, 6, 7))
    assert counter.alert_reasons() == set()


def test_two_samples_by_a_second_person_are_both_dropped(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    samples = [slips.stranger(0), *map(slips.genuine, range(3)), slips.stranger(1)]
    last = [counter.enrol("s", sample) for sample in samples][-1]
    assert (last.reason, last.have) == (Reason.INCONSISTENT, 3)
    assert [counter.enrol("s", slips.genuine(n)) for n in (3, 4)][-1].outcome is Outcome.ENROLLED
    assert counter.verify("s", slips.stranger(2)).outcome is Outcome.REJECTED


@pytest.mark.parametrize("paused", [Service.SCANNER_INGEST, Service.ENROLMENT_MODEL])
def test_samples_of_a_cancelled_enrolment_do_not_land_in_the_next(counter, paused):
    subject = counter.enrolled(samples=3)
    open_enrolment(counter.store, ADMIN, subject, "till", 3, replace=True)
    late = [counter.held(paused, Purpose.ENROL, subject, slips.stranger(n)) for n in range(3)]
    cancel_enrolment(counter.store, ADMIN, subject)
    open_enrolment(counter.store, ADMIN, subject, "till", 3, replace=True)
    assert {finish().reason for finish in late} == {Reason.NO_ENROLMENT}
    assert enrolment_of(counter.store, ADMIN, subject).have == 0


def test_a_sample_of_a_cancelled_enrolment_is_no_fresh_signature(counter):
    subject = counter.enrolled()
    open_enrolment(counter.store, ADMIN, subject, "till", replace=True)
    counter.enrol(subject, slips.genuine(5))
    cancel_enrolment(counter.store, ADMIN, subject)
    assert counter.verify(subject, slips.genuine(5)).outcome is Outcome.REFERRED


def test_an_enrolment_under_way_is_safe_from_other_stations_and_sites(counter):
    counter.add_station("far", site="north")
    open_enrolment(counter.store, ADMIN, "s", "till")
    counter.enrol("s", slips.genuine(0))
    away = Actor("away", ("north",))
    with pytest.raises(Refusal, match="another station"):
        open_enrolment(counter.store, away, "s", "far")
    for actor in (away, Actor("with no rights")):
        with pytest.raises(NotFound):
            cancel_enrolment(counter.store, actor, "s")
    assert enrolment_of(counter.store, ADMIN, "s").have == 1


def test_an_expired_enrolment_cannot_be_finished_and_is_in_nobodys_way(counter):
    open_enrolment(counter.store, ADMIN, "s", "till")
    for number in range(3):
        counter.enrol("s", slips.genuine(number))
    with counter.store.write() as work:
        work.sql.execute(update(StoredEnrolment).values(expires_at=work.now))
    with pytest.raises(NotFound):
        finish_or_cancel(counter.store, ADMIN, "s")
    counter.add_station("far")
    open_enrolment(counter.store, ADMIN, "s", "far")
    assert enrolment_of(counter.store, ADMIN, "s").have == 0
