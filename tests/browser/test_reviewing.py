"""The review page."""

from playwright.sync_api import expect

from inkgate.operations.records.holds import list_holds
from inkgate.operations.reviewing.reviews import settle
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.rules.looks import Policy
from inkgate.vocabulary import Review
from support import slips
from support.counter import ADMIN, NEVER_SURE


def referred_visit(counter, subject, first):
    """A stranger signs, and then the customer does until the visit is referred."""
    counter.use_policy(NEVER_SURE)
    reply, number = counter.verify(subject, slips.stranger(first), transaction="t-1"), first
    while reply.outcome == "recapture":
        number += 1
        reply = counter.verify(subject, slips.genuine(number), transaction="t-1")
    return counter.latest(), number - first + 1


def test_a_review_is_a_tool_for_comparing_that_colleagues_share(counter, page_of):
    subject = counter.enrolled(samples=3)
    older, _ = referred_visit(counter, subject, 20)
    capture, looks = referred_visit(counter, subject, 30)
    page, other = page_of("ann", "main"), page_of("ben", "main")
    page.goto(f"/captures/{capture.id}")

    expect(page.get_by_alt_text("of this visit")).to_have_count(looks)
    expect(page.get_by_text("of skilled forgeries")).to_have_count(looks)
    expect(page.get_by_role("list", name="Recent visits")).to_contain_text("Referred")
    expect(page.locator("#reference figcaption")).to_contain_text("the nearest · Enrolled")
    for button in page.locator(".decision button:visible").all():
        expect(button).to_be_in_viewport(ratio=1)
    probe, reference = page.locator("#probe img"), page.locator("#reference img")
    assert probe.bounding_box() != reference.bounding_box()
    page.keyboard.press("o")
    plain = probe.bounding_box()
    assert plain == reference.bounding_box()
    page.get_by_label("Zoom").fill("2")
    assert round(reference.bounding_box()["width"] / plain["width"]) == 2
    page.get_by_role("radio", name="Signature 1 of").check()
    expect(page.locator("#probe figcaption")).to_have_text("Signature 1")

    other.goto(f"/captures/{capture.id}")
    expect(other.get_by_text("ann has this open too")).to_be_visible()
    other.keyboard.press("n")
    expect(other).to_have_url(f"/captures/{older.id}")
    other.go_back()

    expect(page.get_by_label("If Signature 1 is genuine")).to_be_enabled()
    page.get_by_role("radio", name="Signature 2 of").check()
    page.get_by_label("Note").press_sequentially("Recognised her")
    page.get_by_label("add it to the references").press("Enter")
    page.get_by_label("add it to the references").check()
    assert counter.latest().review == "pending"
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("Confirmed as genuine")
    assert describe_subject(counter.store, subject).references > 3

    other.get_by_role("link", name="Reload").click()
    expect(other.get_by_text("Recognised her")).to_be_visible()
    other.get_by_label("Why", exact=True).fill("The first signature is not hers")
    other.get_by_role("button", name="Refuse").dblclick()
    expect(other.get_by_text("as a correction")).to_have_count(1)
    assert describe_subject(counter.store, subject).references == 3
    other.get_by_role("button", name="Place a hold").click()
    expect(other.get_by_text("On hold")).to_be_visible()
    assert [hold.transaction for hold in list_holds(counter.store, ADMIN)] == ["t-1"]
    with other.expect_download() as download:
        other.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes().startswith(b"PK")


def test_a_full_template_offers_no_adding_and_the_confirmation_stands(counter, page_of):
    capture, _ = referred_visit(counter, counter.enrolled(samples=15), 20)
    page = page_of("ann", "main")
    page.goto(f"/captures/{capture.id}")
    expect(page.get_by_label("add it to the references")).to_have_count(0)
    page.get_by_role("button", name="Confirm as genuine").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Confirmed as genuine")
    assert counter.latest().final_outcome == "accepted"


def test_a_dispute_takes_a_visit_out_of_the_references(counter, page_of):
    subject = counter.enrolled(samples=3)
    counter.use_policy(NEVER_SURE)
    for number in (5, 6):
        counter.verify(subject, slips.genuine(number))
    settle(counter.store, ADMIN, counter.latest().id, Review.CONFIRMED, add_reference=True)
    page = page_of("ann", "main")
    page.goto(f"/subject?id={subject}")
    page.get_by_role("link", name="Visit", exact=True).first.click()
    page.get_by_label("denies signing").check()
    page.get_by_role("button", name="Dispute this visit").click()
    expect(page.locator("h1")).to_contain_text("Disputed")
    page.goto("/log")
    expect(page.locator("tbody").get_by_text("Disputed")).to_have_count(2)
    assert describe_subject(counter.store, subject).references == 3


def test_a_second_person_approves_a_confirmation_and_a_replacement(counter, page_of):
    subject = counter.enrolled(samples=3)
    counter.store.settings = counter.store.settings.model_copy(update={"four_eyes": True})
    counter.use_policy(NEVER_SURE)
    for number in (5, 6):
        counter.verify(subject, slips.genuine(number), risk="high")
    first, second = page_of("ann", "main"), page_of("ben", "main")
    for page, told in ((first, "A second person must"), (second, "Confirmed as genuine")):
        page.goto("/reviews/next")
        page.get_by_role("button", name="Confirm as genuine").click()
        expect(page.get_by_role("status")).to_contain_text(told)
        counter.flush_redis()  # which forgets at once who had it open

    first.goto(f"/subject?id={subject}")
    first.get_by_label("Station").fill("till")
    first.get_by_role("button", name="Open an enrolment").click()
    expect(first.get_by_text("It waits for a second person")).to_be_visible()
    expect(first.get_by_role("button", name="Approve")).to_have_count(0)
    second.get_by_role("button", name="Approve").click()
    first.get_by_role("button", name="Begin enrolling").click()
    expect(first.get_by_text("Enrolling: 0 of 5")).to_be_visible()


def test_an_answer_is_about_the_signature_on_screen(counter, page_of):
    own, other = (counter.score_of(slip) for slip in (slips.genuine(5), slips.stranger(0)))
    counter.use_policy(Policy(accept=(1e6, 1e6), reject=(own + 3 * other) / 4))
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(5))
    first = counter.latest()
    counter.verify(subject, slips.stranger(0))
    last, page = counter.latest(), page_of("ann", "main")

    page.goto(f"/captures/{first.id}")
    expect(page.get_by_role("list", name="What decided").get_by_role("listitem")).to_contain_text(
        [f"Its score was {own:.3f}", f"2 signatures was {(own + other) / 2:.3f}"]
    )
    page.goto(f"/captures/{last.id}")
    adding, as_scanned = (
        page.get_by_label("add it to the references"),
        page.get_by_label("As scanned"),
    )
    expect(adding).to_be_disabled()
    expect(as_scanned).to_be_checked()
    scanned = page.get_by_alt_text("Signature 2 of this visit").get_attribute("src")
    expect(page.locator("#probe img")).to_have_attribute("src", scanned)
    page.get_by_role("radio", name="Signature 1 of").check()
    expect(as_scanned).not_to_be_checked()
    page.get_by_label("If Signature 1 is genuine").check()
    page.get_by_role("button", name="Confirm as genuine").click()
    expect(page.get_by_role("status")).to_contain_text("Confirmed as genuine")
    assert on_file(counter.store, ADMIN, subject).references[5].decision_id == first.id


def test_a_signature_that_only_joined_a_review_cannot_be_answered_for(counter, page_of):
    subject, page = counter.enrolled(), page_of("ann", "main")
    counter.lock(subject)
    for slip in (slips.genuine(5), slips.stranger(5)):
        counter.verify(subject, slip)
    page.goto(f"/captures/{counter.latest().id}")
    expect(page.get_by_role("list", name="What decided")).to_contain_text("score did not count")
    confirm = page.get_by_role("button", name="Confirm as genuine")
    expect(confirm).to_be_enabled()
    page.get_by_role("radio", name="Signature 1 of").check()
    expect(confirm).to_be_disabled()
    expect(page.get_by_text("Choose Signature 2")).to_be_visible()


def test_a_review_of_unusable_scans_says_what_was_wrong(counter, page_of):
    subject, page = counter.enrolled(), page_of("ann", "main")
    for file in (slips.BLANK, slips.BLANK, b"not a scan"):
        counter.verify(subject, file)
    page.goto("/reviews/next")
    expect(page.get_by_text("The scans were: blank, blank, unreadable.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes().startswith(b"PK")
    for note, button in (("case 1", "Place a hold"), ("case 2", "Place another hold")):
        page.get_by_label("must be kept").fill(note)
        page.get_by_role("button", name=button).click()
    page.goto("/log")
    page.get_by_role("link", name="Holds").click()
    expect(page.locator(".notice")).to_contain_text(["case 2", "case 1"])


def test_a_proposed_overturn_is_counted_and_can_be_declined_or_withdrawn(counter, page_of):
    counter.store.settings = counter.store.settings.model_copy(update={"four_eyes": True})
    counter.verify(counter.enrolled(), slips.stranger(0), risk="high")
    address = f"/captures/{counter.latest().id}"
    first, second = page_of("ann", "main"), page_of("ben", "main")
    for page, button in ((second, "Decline this confirmation"), (first, "Withdraw my")):
        first.goto(address)
        first.get_by_label("Why", exact=True).fill("A broken wrist")
        first.get_by_role("button", name="Confirm as genuine").click()
        expect(first.locator("#waiting-reviews")).to_have_text("1")
        page.goto(address)
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("status")).to_contain_text("no longer stands")
        assert (counter.latest().final_outcome, counter.latest().proposed_by) == ("rejected", None)
