"""Lists, filters, links and logging in."""

import csv
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from inkgate.errors import Refusal
from inkgate.monitor.sites import tally_sites
from inkgate.monitor.stations import count_new_decisions, watch_for_silence
from inkgate.operations.access.operators import add_operator
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.records.holds import place_hold
from inkgate.operations.reviewing.reviews import settle
from inkgate.store.decisions import add_decision
from inkgate.store.subjects import lock_or_add
from inkgate.store.tables import Role, StoredEnrolment, StoredVisit
from inkgate.vocabulary import Review
from support import slips
from support.counter import ADMIN, NEVER_SURE

PHONE = {"width": 360, "height": 740}


def search(page, **boxes):
    for label, text in boxes.items():
        page.get_by_label(label, exact=True).fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()


def test_the_log_and_the_audit_trail_are_paged_and_filtered(counter, page_of):
    noon = datetime(2024, 3, 1, 12, tzinfo=UTC)
    with counter.store.write() as work:
        for n in range(120):
            known = {"station": "till", "site": "main", "digest": b"", "risk": "low"}
            outcome, at = "rejected" if n % 2 else "accepted", noon + timedelta(hours=n)
            id_ = f"{n:032x}"
            add_decision(
                work, id=id_, capture_id=id_, subject="bob", outcome=outcome, at=at, **known
            )
            work.audit("ann" if n % 2 else "ben", "unlocked", "bob")
    page = page_of("boss", timezone_id="Asia/Tokyo")
    rows = page.locator("tbody tr")
    page.goto("/log")
    page.get_by_label("Outcome").select_option("rejected")
    search(page, Subject=" bob ")
    page.get_by_role("link", name="Next page").click()
    expect(rows).to_have_count(10)
    expect(page.get_by_role("link", name="Next page")).to_have_count(0)
    # That day ends in Tokyo three hours after the first capture.
    search(page, From="2024-03-01", To="2024-03-01")
    expect(rows).to_contain_text(["2024"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export these").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["at"] for row in exported] == ["2024-03-01T13:00:00Z"]

    page.get_by_role("link", name="Audit trail").click()
    search(page, Person="ann")
    page.get_by_role("link", name="Next page").click()
    expect(rows).to_contain_text(["ann unlocked bob."] * 10)
    expect(rows).to_have_count(10)
    rows.first.get_by_role("link", name="bob").click()
    expect(page.get_by_text("Nobody is enrolled under this id")).to_be_visible()


def test_filters_ignore_case_and_a_subjects_trail_has_the_holds_on_its_transactions(
    counter, page_of
):
    for subject, transaction in (("Zoë", "Chq-1a"), ("other", "Chq-2a")):
        counter.verify(subject, slips.genuine(0), transaction=transaction)
        place_hold(
            counter.store, Actor.administrator("Ann via token host"), transaction=transaction
        )
    page = page_of("boss")
    rows = page.locator("tbody tr")
    page.goto("/log")
    search(page, Station="TILL", Subject="ZOË", **{"Transaction id": "chq-1A"})
    expect(rows).to_contain_text(["Zoë"])

    page.goto("/audit")
    page.get_by_label("Action").select_option("placed a hold")
    search(page, Subject="zoË", Person="ANN")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(["placed a hold on the transaction Chq-1a"])
    for action in ("exported the decision log", "logged out", "changed their password"):
        page.get_by_label("Action").select_option(action, timeout=1000)


def test_subjects_are_found_as_people_type_them(counter, page_of):
    with counter.store.write() as work:
        for name in ["Zoë", "old ", *map(str, range(48))]:
            lock_or_add(work, name)
    page = page_of("boss")
    page.goto("/subjects?erased=bob")
    expect(page.locator("tbody tr")).to_have_count(50)
    expect(page.get_by_role("link", name="Next page")).to_have_count(0)
    expect(page.get_by_text("Erased")).to_have_count(0)
    search(page, **{"Subject id": " ZOË"})
    expect(page.locator("tbody a")).to_have_text(["Zoë"])

    def enrol(typed):
        page.goto("/subjects")
        page.get_by_label("New subject's id").fill(typed)
        page.get_by_label("Station").fill("till ")
        page.get_by_role("button", name="Open an enrolment").click()

    for typed, meant in [("Zoe\N{COMBINING DIAERESIS} ", "Zo%C3%AB"), ("old ", "old+")]:
        enrol(typed)
        expect(page).to_have_url(f"/subject?id={meant}")
    enrol("old")
    expect(page.get_by_role("alert")).to_contain_text("only by outer spaces")
    enrol(counter.enrolled("bob", samples=3) + " ")
    expect(page.get_by_role("status")).to_contain_text("use Enrol again")
    expect(page.get_by_role("heading", name="Enrol again")).to_be_visible()


def test_a_subjects_page_follows_a_lock_an_expiry_and_an_erasure(counter, page_of):
    page, subject = page_of("boss"), counter.enrolled(samples=3)
    open_enrolment(counter.store, ADMIN, "late", "till")
    page.goto("/subject?id=late")
    with counter.store.write() as work:
        work.sql.execute(update(StoredEnrolment).values(expires_at=work.now))
    expect(page.locator("h1")).to_contain_text("Not enrolled")

    page.goto(f"/subject?id={subject}")
    page.get_by_label("cannot be undone").check()
    counter.lock(subject)
    expect(page.locator("h1")).to_contain_text("Locked")
    page.get_by_role("button", name="Erase this subject").dblclick()
    expect(page.get_by_role("status")).to_contain_text("keep that as your receipt")
    counter.verify(subject, slips.genuine(5))
    page.goto("/reviews")
    expect(page.get_by_role("article")).to_contain_text("An erased id")
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.get_by_role("heading", name="Your decision")).to_be_visible()
    page.goto("/log")
    page.get_by_role("link", name="erased-").first.click()
    expect(page.locator("h1")).to_contain_text("Erased")


def test_a_login_keeps_the_link_and_a_new_password_is_typed_twice(counter, console, new_page):
    page, new = new_page(console), "a long new password"

    def log_in(password):
        page.get_by_label("Name").fill("ann ")
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")

    password = add_operator(counter.store, ADMIN, "ann", Role.OPERATOR, ["main"])
    with pytest.raises(Refusal, match="outer spaces"):
        add_operator(counter.store, ADMIN, "ann ", Role.OPERATOR, ["main"])
    page.goto("/station?name=till&month=1")
    log_in(password)
    expect(page).to_have_url("/station?name=till&month=1")
    for current, again, role, told in [
        (password, "another password", "alert", "differ"),
        ("a guess", new, "alert", "The current password is wrong"),
        (password, new, "status", "changed"),
    ]:
        page.goto("/account")
        for label, text in {"Current": current, "at least": new, "once more": again}.items():
            page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role(role)).to_contain_text(told)
    page.goto(f"/login?next={quote('//127.0.0.1:1/')}")
    log_in(new)
    expect(page).to_have_url("/")


def test_stations_in_trouble_are_marked_and_one_can_be_moved(counter, page_of):
    counter.add_station("good")
    counter.add_station("mute", added_at=datetime.now(UTC) - timedelta(days=2))
    counter.verify("a", slips.genuine(0), station="good")
    for person in "abc":
        counter.verify(person, b"not a picture")
    count_new_decisions(counter.store)
    watch_for_silence(counter.store)
    page = page_of("boss")
    page.goto("/stations")
    mute, till = page.locator(".troubled").all()
    expect(mute).to_contain_text("mute Silent")
    expect(till).to_contain_text("100% Unreadable")

    mute.get_by_role("link").click()
    page.get_by_label("new site").fill("south ")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("saved")
    south = page_of("sue", "south")
    south.goto("/")
    expect(south.get_by_role("article")).to_contain_text(["Station silent"])


def test_the_overview_counts_each_visit_once_and_every_page_fits_a_phone(counter, page_of):
    subject = counter.enrolled()
    counter.add_station("far", site="south")
    counter.verify(subject, slips.genuine(5))
    counter.verify(subject, slips.stranger(0), station="far")
    counter.use_policy(NEVER_SURE)
    assert any(counter.verify(subject, slips.genuine(n)).outcome == "referred" for n in (6, 7, 8))
    review = settle(counter.store, ADMIN, counter.latest().id, Review.CONFIRMED)
    counter.verify(subject, slips.genuine(9), station="far")
    with counter.store.write() as work:
        work.sql.get(StoredVisit, review.visit_id).at -= timedelta(minutes=10)
    counter.pass_time(hours=3)

    page = page_of("boss", viewport=PHONE)
    for _ in ("from the decisions", "from the tallies"):
        page.goto("/overview")
        expect(page.locator("tbody tr")).to_have_text(
            [
                "main 2 1 · 50.0% 1 · 50.0% 0 · 0.0% 0 · 0.0% 10 min 10 min 0 0",
                "south 2 0 · 0.0% 0 · 0.0% 1 · 50.0% 1 · 50.0% \N{EN DASH} \N{EN DASH} 0 0",
            ]
        )
        tally_sites(counter.store)

    lists = (
        "/",
        "/reviews",
        "/stations",
        "/subjects",
        "/overview",
        "/log",
        "/audit",
        "/try",
        "/holds",
    )
    for path in (*lists, "/station?name=till", f"/subject?id={subject}", f"/captures/{review.id}"):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
    for link in page.get_by_role("navigation", name="Sections").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)
