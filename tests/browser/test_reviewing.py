"""The review page."""

from playwright.sync_api import expect

from inkgate.operations.holds import list_holds
from inkgate.operations.reviews import settle
from inkgate.operations.subjects import describe_subject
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
