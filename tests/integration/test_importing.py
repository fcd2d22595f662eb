import pytest

from inkgate.operations.enrolling.archives import in_folder
from inkgate.operations.enrolling.enrolments import enrolment_of, open_enrolment
from inkgate.operations.enrolling.importing import Import
from inkgate.operations.reviewing import reviews
from inkgate.operations.reviewing.attesting import dispute
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import describe_subject, list_subjects
from inkgate.operations.subjects.locks import unlock
from inkgate.operations.subjects.references import on_file, remove_reference
from inkgate.rules.looks import Policy
from inkgate.runtime.profile import load_profile
from inkgate.signature import Template
from inkgate.vocabulary import Outcome, Rectangle, Review, Risk
from support import slips
from support.counter import ADMIN, NEVER_SURE


def run_import(counter, folder, dry_run=False, fields=(None,), **options):
    job = Import(counter.store, ADMIN, counter.profile, fields, dry_run, **options)
    return {
        subject: job.take(subject, files) for subject, files in in_folder(folder).subjects.items()
    }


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


def test_an_import_needs_no_redis_and_builds_in_no_transaction(new_store, tmp_path, monkeypatch):
    store, connections_in_use = new_store(redis_url=None), []
    build = Template.__init__

    def watched(*arguments, **options):
        connections_in_use.append(store.engine.pool.checkedout())
        build(*arguments, **options)

    monkeypatch.setattr(Template, "__init__", watched)
    job = Import(store, ADMIN, load_profile(store.settings), [None], dry_run=False)
    (files,) = in_folder(card(tmp_path, slips.genuine(0))).subjects.values()
    assert [job.take(subject, files).result for subject in "ab"] == ["imported"] * 2
    assert connections_in_use == [0, 0]


def test_an_import_takes_a_specimen_from_each_box_of_a_card(counter, tmp_path):
    (tmp_path / "card.png").write_bytes(slips.one_above_another(slips.genuine(0), slips.genuine(1)))
    boxes = [Rectangle(0, 0, 1, 0.5), Rectangle(0, 0.5, 1, 1)]
    assert run_import(counter, tmp_path, fields=boxes)["card"].references == 2


def test_one_specimen_accepts_a_clear_match_and_rejects_most_strangers(counter, tmp_path):
    (tmp_path / "s.png").write_bytes(slips.genuine(0))
    run_import(counter, tmp_path)
    outcomes = []
    for writer in range(1, 8):
        outcomes.append(counter.verify("s", slips.genuine(0, writer)).outcome)
        unlock(counter.store, ADMIN, "s")
    assert outcomes.count(Outcome.REJECTED) >= 5 and Outcome.ACCEPTED not in outcomes
    assert counter.verify("s", slips.genuine(1)).outcome is Outcome.ACCEPTED


def test_a_confirmed_visit_fills_a_thin_template_with_all_its_signatures(counter, tmp_path):
    run_import(counter, card(tmp_path, slips.genuine(0)))
    counter.use_policy(NEVER_SURE)
    for number in (1, 2):
        counter.verify("s", slips.genuine(number))
    (capture,) = reviews.pending_reviews(counter.store, ADMIN)
    assert capture.concern == "few_references"
    reviews.settle(counter.store, ADMIN, capture.id, Review.CONFIRMED, True)
    assert describe_subject(counter.store, "s").references == 3


def card(folder, *files):
    (folder / "s").mkdir()
    for number, file in enumerate(files):
        (folder / f"s/{number}.png").write_bytes(file)
    return folder


@pytest.mark.parametrize(("first", "second"), [(3, 2), (3, 3), (2, 2)])
def test_two_holders_cards_are_not_merged(counter, tmp_path, first, second):
    files = [*map(slips.genuine, range(first)), *map(slips.stranger, range(second))]
    report = run_import(counter, card(tmp_path, *files))["s"]
    assert (report.result, len(report.left_out)) == ("failed", first + second)
    assert list_subjects(counter.store) == []


def test_specimens_are_added_to_an_enrolled_subject_only_on_request_and_only_once(
    counter, tmp_path
):
    counter.enrolled("s", samples=3)
    card(tmp_path, *map(slips.genuine, (2, 3, 4)))
    assert run_import(counter, tmp_path)["s"].result == "already_enrolled"
    assert run_import(counter, tmp_path, dry_run=True, add=True)["s"].result == "would_add"
    assert describe_subject(counter.store, "s").references == 3

    report = run_import(counter, tmp_path, add=True)["s"]
    assert (report.result, [each.reason for each in report.left_out]) == ("added", ["duplicate"])
    assert run_import(counter, tmp_path, add=True)["s"].result == "already_enrolled"
    assert describe_subject(counter.store, "s").references == report.references == 5


def test_another_persons_specimens_are_not_added(counter, tmp_path):
    counter.enrolled("s", samples=3)
    report = run_import(counter, card(tmp_path, *map(slips.stranger, range(2))), add=True)["s"]
    assert (report.result, report.references) == ("failed", 3)
    assert {each.reason for each in report.left_out} == {"inconsistent"}


def test_a_low_assurance_import_raises_an_alert(counter, tmp_path):
    run_import(counter, card(tmp_path, *map(slips.marker_pen, range(3))))
    assert counter.alert_reasons() == {"low_assurance"}


def test_an_import_leaves_an_enrolment_under_way_alone(counter, tmp_path):
    open_enrolment(counter.store, ADMIN, "s", "till")
    assert run_import(counter, card(tmp_path, slips.genuine(0)))["s"].result == "failed"
    assert enrolment_of(counter.store, ADMIN, "s")


def test_adding_again_changes_nothing_and_a_specimen_must_clear_acceptance(counter, tmp_path):
    numbers = range(5, 11)
    scores = sorted(counter.score_of(slips.genuine(number)) for number in numbers)
    # Two pass. The others are borderline, and nearer to passing than to rejection.
    counter.use_policy(Policy(accept=((scores[-2] + scores[-3]) / 2,), reject=-1e6))
    counter.enrolled("s")
    card(tmp_path, *map(slips.genuine, numbers))
    for _ in range(3):
        assert run_import(counter, tmp_path, add=True)["s"].references == 7
    added = on_file(counter.store, ADMIN, "s").references[-1]
    remove_reference(counter.store, ADMIN, "s", added.id)
    assert run_import(counter, tmp_path, add=True)["s"].references == 6


@pytest.mark.parametrize(
    "order",
    ["sign dispute add", "sign add dispute", "shadow dispute add", "other dispute sign add"],
)
def test_a_disputed_signature_is_no_specimen_in_any_order(counter, tmp_path, order):
    counter.enrolled("s")
    counter.add_station("pilot", shadow=True)
    counter.use_policy(NEVER_SURE, [Risk.HIGH])
    card(tmp_path, slips.genuine(5))
    steps = {
        "sign": lambda: counter.verify("s", slips.genuine(5)),
        "shadow": lambda: counter.verify("s", slips.genuine(5), station="pilot"),
        "other": lambda: counter.verify("s", slips.genuine(6), risk="high"),
        "dispute": lambda: dispute(counter.store, ADMIN, counter.latest().id),
        "add": lambda: run_import(counter, tmp_path, add=True),
    }
    for step in order.split():
        steps[step]()
    assert counter.references("s") == ["enrolled"] * 5


def test_an_import_brings_an_erased_subject_back_only_when_asked_to(counter, tmp_path):
    run_import(counter, card(tmp_path, slips.genuine(0)))
    erase(counter.store, ADMIN, "s")
    for options in ({}, {"dry_run": True}, {"add": True}):
        report = run_import(counter, tmp_path, **options)["s"]
        assert (report.result, "--include-erased" in report.detail) == ("erased", True)
    assert list_subjects(counter.store) == []

    counter.enrolled("s", writer=1)  # the id is someone else's now
    assert run_import(counter, tmp_path)["s"].result == "already_enrolled"
    assert run_import(counter, tmp_path, replace=True)["s"].result == "erased"
    report = run_import(counter, tmp_path, replace=True, include_erased=True)["s"]
    assert report.result == "replaced"


def test_genuine_specimens_are_added_from_behind_many_of_a_strangers(counter, tmp_path):
    counter.enrolled("s")
    card(tmp_path, *map(slips.stranger, range(16)))
    (tmp_path / "s/last.png").write_bytes(slips.genuine(5))
    reports = [run_import(counter, tmp_path, add=True)["s"] for _ in range(2)]
    assert [(each.result, each.references) for each in reports] == [
        ("added", 6),
        ("already_enrolled", 6),
    ]
