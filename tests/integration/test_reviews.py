import csv
import io

import pytest

from inkgate.errors import Forbidden, NotFound, Refusal
from inkgate.operations import alerts, reviews
from inkgate.operations.actor import Actor
from inkgate.operations.enrolments import open_enrolment
from inkgate.operations.evidence import kept_capture, on_file, remove_reference
from inkgate.operations.importing import Import, specimens_in
from inkgate.operations.outcomes import audit_trail, export_csv
from inkgate.operations.subjects import describe_subject, erase, list_subjects
from inkgate.protocol.codec import encode
from inkgate.protocol.messages import Lookup
from inkgate.vocabulary import Outcome, Rectangle, Review
from support import slips
from support.counter import ADMIN, NEVER_SURE


def referred(counter, subject, number):
    counter.use_policy(NEVER_SURE)
    counter.verify(subject, slips.genuine(100 + number))
    assert counter.verify(subject, slips.genuine(200 + number)).outcome is Outcome.REFERRED
    return reviews.pending_reviews(counter.store, ADMIN)[0]


def origins(counter, subject):
    return [reference.origin for reference in on_file(counter.store, subject).references]


@pytest.mark.parametrize(
    ("answer", "final", "failures"),
    [(Review.CONFIRMED, "accepted", 0), (Review.REFUSED, "rejected", 1)],
)
def test_a_review_gives_station_and_host_the_final_outcome_once(counter, answer, final, failures):
    subject = counter.enrolled()
    capture = referred(counter, subject, 0)
    assert counter.send(encode(Lookup()), capture_id=capture.capture_id).outcome == "referred"
    assert reviews.settle(counter.store, ADMIN, capture.id, answer).final_outcome == final
    assert counter.send(encode(Lookup()), capture_id=capture.capture_id).outcome == final
    assert describe_subject(counter.store, subject).failures == failures
    with pytest.raises(Refusal, match="already"):
        reviews.settle(counter.store, ADMIN, capture.id, Review.CLOSED)


def test_confirmed_references_are_bounded_audited_and_reversible(counter):
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(5))
    assert origins(counter, subject) == ["enrolled"] * 5
    for number in range(6):
        reviews.settle(
            counter.store, ADMIN, referred(counter, subject, number).id, Review.CONFIRMED, True
        )
    assert origins(counter, subject) == ["enrolled"] * 5 + ["confirmed"] * 5
    first, *_, last = on_file(counter.store, subject).references
    remove_reference(counter.store, ADMIN, subject, last.id)
    assert describe_subject(counter.store, subject).references == 9
    with pytest.raises(NotFound):
        remove_reference(counter.store, ADMIN, subject, first.id)
    actions = [entry.action for entry in audit_trail(counter.store, subject)]
    assert (actions.count("added a reference"), actions.count("removed a reference")) == (6, 1)


def test_a_replay_cannot_become_a_reference(counter):
    counter.verify(counter.enrolled(), slips.genuine(0))
    (capture,) = reviews.pending_reviews(counter.store, ADMIN)
    with pytest.raises(Refusal, match="cannot become a reference"):
        reviews.settle(counter.store, ADMIN, capture.id, Review.CONFIRMED, True)
    assert reviews.count_reviews(counter.store, ADMIN) == 1


def test_an_operator_reaches_only_their_own_sites(counter):
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(0))
    here, away = Actor("here", ("main",)), Actor("away", ("north",))
    (capture,) = reviews.pending_reviews(counter.store, here)
    (alert,) = alerts.list_alerts(counter.store, here)
    assert reviews.pending_reviews(counter.store, away) == []
    assert alerts.list_alerts(counter.store, away) == []
    assert len("".join(export_csv(counter.store, away)).splitlines()) == 1
    for attempt in (
        lambda: reviews.settle(counter.store, away, capture.id, Review.CONFIRMED),
        lambda: kept_capture(counter.store, away, capture.id),
        lambda: alerts.resolve(counter.store, away, alert.id),
        lambda: open_enrolment(counter.store, away, "new", "till"),
    ):
        with pytest.raises(NotFound):
            attempt()
    with pytest.raises(Forbidden):
        erase(counter.store, here, subject)


def test_an_event_after_an_alert_is_resolved_starts_a_new_one(counter):
    counter.verify("a", slips.BLANK)
    (first,) = alerts.list_alerts(counter.store, ADMIN)
    alerts.resolve(counter.store, ADMIN, first.id)
    counter.verify("b", slips.BLANK)
    (second,) = alerts.list_alerts(counter.store, ADMIN)
    assert (second.id != first.id, second.count) == (True, 1)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_the_export_never_holds_a_formula(counter, text):
    counter.verify(text, slips.BLANK, transaction='a;=1,"b"')
    exported = "".join(export_csv(counter.store, ADMIN)).encode().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(exported))
    assert (row["subject"], row["transaction"], row["reason"]) == (f"'{text}", 'a;=1,"b"', "blank")


def run_import(counter, folder, dry_run=False, fields=(None,)):
    job = Import(counter.store, ADMIN, counter.profile, fields, dry_run)
    return {subject: job.take(subject, files) for subject, files in specimens_in(folder).items()}


def test_an_import_reports_on_each_subject_and_can_be_rehearsed_and_resumed(counter, tmp_path):
    (tmp_path / "many").mkdir()
    files = [*map(slips.genuine, (0, 1, 2, 3, 0)), slips.stranger(0), slips.BLANK, b"notes"]
    for number, file in enumerate(files):
        (tmp_path / f"many/{number}.png").write_bytes(file)
    (tmp_path / "none.png").write_bytes(slips.BLANK)

    assert run_import(counter, tmp_path, dry_run=True)["many"].result == "would_import"
    assert list_subjects(counter.store) == []
    report = run_import(counter, tmp_path)
    assert (report["many"].references, report["none"].result) == (4, "failed")
    reasons = [each.reason.partition(":")[0] for each in report["many"].left_out]
    assert reasons == ["duplicate", "blank", "unreadable", "inconsistent"]
    assert run_import(counter, tmp_path)["many"].result == "already_enrolled"
    assert counter.verify("many", slips.genuine(5)).outcome is Outcome.ACCEPTED


def test_an_import_takes_a_specimen_from_each_box_of_a_card(counter, tmp_path):
    (tmp_path / "card.png").write_bytes(slips.one_above_another(slips.genuine(0), slips.genuine(1)))
    boxes = [Rectangle(0, 0, 1, 0.5), Rectangle(0, 0.5, 1, 1)]
    assert run_import(counter, tmp_path, fields=boxes)["card"].references == 2


def test_one_specimen_refers_every_probe_until_confirmed_ones_make_three(counter, tmp_path):
    (tmp_path / "s.png").write_bytes(slips.genuine(0))
    run_import(counter, tmp_path)
    for number in (1, 2):
        assert counter.verify("s", slips.genuine(number)).outcome is Outcome.REFERRED
        (capture,) = reviews.pending_reviews(counter.store, ADMIN)
        reviews.settle(counter.store, ADMIN, capture.id, Review.CONFIRMED, True)
    assert counter.verify("s", slips.genuine(3)).outcome is Outcome.ACCEPTED
