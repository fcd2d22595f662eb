"""The console in Chromium, as an operator uses it."""

import math
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from inkgate.operations.access.operators import add_operator
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet.alerts import list_alerts, resolve
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.station import Station
from inkgate.store.tables import Role
from support import slips
from support.counter import ADMIN
from support.servers import eventually

MARKUP = "<img src=x onerror=alert(1)>\"'{{7*7}}&"


@pytest.fixture
def stack(lone_deployment):
    """With none of the system's alerts that other tests leave, since every site sees those."""
    for alert in list_alerts(lone_deployment.store, Actor("nowhere")):
        resolve(lone_deployment.store, ADMIN, alert.id)
    return lone_deployment


@pytest.fixture
def log_in(new_page, stack):
    def as_operator(role=Role.OPERATOR, site="main"):
        name = slips.new_name("clerk")
        password = add_operator(stack.store, ADMIN, name, role, [site])
        page = new_page(stack.settings.console_url)
        page.goto("/")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Alerts")).to_be_visible()
        return page

    return as_operator


@pytest.fixture
def site():
    return slips.new_name("site")


@pytest.fixture
def till(stack, site):
    broker = stack.new_station(site=site)
    with Station(broker) as station:
        station.name = broker.account
        yield station


def press_by_keyboard(page, name):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").strip() == name:
            return page.keyboard.press("Enter")
    pytest.fail(f"Tab never reaches {name}")


def test_logging_in_and_out(log_in):
    page = log_in()
    press_by_keyboard(page, "Log out")
    page.get_by_label("Name").fill("nobody")
    page.get_by_label("Password").fill("a guess")
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.goto("/subjects")
    expect(page).to_have_url("/login?next=%2Fsubjects")


def test_an_alert_arrives_live_and_two_operators_see_each_others_actions(log_in, site, till):
    first, second = log_in(site=site), log_in(site=site)
    expect(first.get_by_text("All quiet")).to_be_visible()
    for subject in "ab":
        till.verify(slips.new_name(subject), slips.BLANK)
    expect(first.get_by_role("article")).to_contain_text(["2 times"])
    expect(first.get_by_role("article")).to_contain_text("pen writes")
    press_by_keyboard(first, "Acknowledge")
    expect(second.get_by_text("Acknowledged by")).to_be_visible()
    second.get_by_role("button", name="Resolve").click()
    expect(first.get_by_text("All quiet")).to_be_visible()


def test_a_review_shows_the_evidence_and_settles_the_capture(stack, log_in, site, till):
    page, subject = log_in(site=site), stack.enrolled()
    page.get_by_role("link", name="Reviews").click()
    for number in range(3):
        till.verify(subject, slips.stranger(number))
    referred = till.verify(subject, slips.genuine(5))
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.get_by_alt_text("Reference")).to_have_count(5)
    expect(page.get_by_text("of skilled forgeries")).to_be_visible()
    assert page.get_by_alt_text("was captured").evaluate("image => image.naturalWidth") > 100
    page.get_by_label("add it to the references").check()
    press_by_keyboard(page, "Confirm as genuine")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert till.look_up(referred.capture_id).outcome == "accepted"

    page.goto(f"/subject?id={subject}")
    expect(page.get_by_alt_text("Reference")).to_have_count(6)
    page.get_by_role("button", name="Remove").dblclick()
    expect(page.get_by_alt_text("Reference")).to_have_count(5)
    expect(page.get_by_role("button", name="Erase")).to_have_count(0)


def test_a_review_with_no_signature_is_closed_and_its_id_can_be_erased(stack, log_in, till):
    page, subject = log_in(Role.ADMINISTRATOR), slips.new_name()
    referred = till.verify(subject, slips.genuine(0))
    (capture,) = find_outcomes(stack.store, ADMIN, subject=subject)
    page.goto(f"/captures/{capture.id}")
    expect(page.get_by_text("no signature here to compare")).to_be_visible()
    expect(page.get_by_role("button", name="Confirm as genuine")).to_have_count(0)
    page.get_by_role("button", name="Identity checked another way").click()
    expect(page).to_have_url("/reviews")
    reply = till.look_up(referred.capture_id)
    assert (reply.outcome, reply.review) == ("referred", "identified")
    assert "Please wait" in referred.prompt
    assert "no need to wait" in reply.prompt

    page.goto(f"/subject?id={subject}")
    expect(page.get_by_text("Not enrolled", exact=True)).to_be_visible()
    page.get_by_label("cannot be undone").check()
    page.get_by_role("button", name="Erase this subject").click()
    expect(page.get_by_text("erased-").first).to_be_visible()
    assert find_outcomes(stack.store, ADMIN, subject=subject) == []


def test_an_enrolment_fills_while_the_operator_watches(log_in, site, till):
    page, subject = log_in(site=site), slips.new_name()
    page.get_by_role("link", name="Subjects").click()
    page.get_by_label("New subject's id").fill(subject)
    page.get_by_label("Samples").fill("3")
    page.get_by_role("button", name="Open an enrolment").click()
    for number in range(3):
        expect(page.get_by_text(f"Enrolling: {number} of 3")).to_be_visible()
        till.enrol(subject, slips.genuine(number))
    expect(page.get_by_alt_text("Reference")).to_have_count(3)
    expect(page.get_by_text("Variability Measure")).to_be_visible()


def test_an_administrator_erases_a_subject(stack, log_in):
    page, subject = log_in(Role.ADMINISTRATOR), stack.enrolled()
    page.goto(f"/subjects?search={subject}")
    page.get_by_role("link", name=subject).click()
    page.get_by_label("cannot be undone").check()
    page.get_by_role("button", name="Erase this subject").click()
    pseudonym = page.get_by_role("status").locator("code").inner_text()
    assert audit_trail(stack.store, ADMIN, subject=pseudonym)[0].actor.startswith("clerk-")
    page.goto(f"/subjects?search={subject}")
    expect(page.get_by_text("No subject matches")).to_be_visible()


def test_the_try_it_station_takes_an_upload_or_a_drawing(stack, log_in):
    page, subject = log_in(), stack.enrolled()
    page.goto(f"/try?subject={subject}+&station=local")
    scan = {"name": "scan.png", "mimeType": "image/png", "buffer": slips.genuine(5)}
    page.get_by_label("choose a scan").set_input_files(scan)
    # The capture is decided, but its answer is lost.
    page.route("/try/capture?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("No answer came")).to_be_visible()
    page.get_by_role("button", name="Send").dblclick()
    expect(page.get_by_text("has been accepted")).to_be_visible()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("nothing to send")).to_be_visible()
    expect(page.get_by_text("has been accepted")).to_be_visible()
    assert len(find_outcomes(stack.store, ADMIN, subject=subject)) == 5 + 1

    pad = page.locator("canvas").bounding_box()
    page.mouse.move(pad["x"] + 140, pad["y"] + 130)
    page.mouse.down()
    for step in range(120):
        x, y = (
            100 + 3.5 * step + 40 * math.cos(step / 3),
            130 + (50 - step / 5) * math.sin(step / 3),
        )
        page.mouse.move(pad["x"] + x, pad["y"] + y)
    page.mouse.up()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("could not accept")).to_be_visible()


def test_try_it_on_a_phone_keeps_the_next_file_shows_the_reply_and_goes_on_to_verify(stack, log_in):
    def choose(number):
        scan = {"name": "scan.png", "mimeType": "image/png", "buffer": slips.genuine(number)}
        page.get_by_label("choose a scan").set_input_files(scan)

    page, subject, held = log_in(), slips.new_name(), []
    open_enrolment(stack.store, ADMIN, subject, "local", 3)
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"/try?subject={subject}&station=local&purpose=enrol")
    page.route("/try/capture?*", lambda route: held.append(route))
    choose(0)
    for following, shown in (
        (1, "sample taken"),
        (2, "sample taken"),
        (5, "enrolled"),
        (6, "accepted"),
    ):
        page.get_by_role("button", name="Send").click()
        eventually(lambda: page.wait_for_timeout(10) or held, 20)
        choose(following)
        held.pop().continue_()
        expect(page.locator("#outcome")).to_have_text(shown)
        expect(page.locator("#outcome")).to_be_in_viewport(ratio=1)


def test_names_full_of_markup_show_as_text_on_every_page(stack, log_in):
    name = slips.new_name(MARKUP)
    subject, page = stack.enrolled(name), log_in(Role.ADMINISTRATOR)
    with Station(stack.new_station(name, site=name)) as station:
        station.verify(subject, slips.genuine(0), transaction=name)
    capture = find_outcomes(stack.store, ADMIN, subject=subject)[0]
    query = quote(name)
    about_it = [f"/station?name={query}", f"/subject?id={query}", f"/subjects?search={query}"]
    lists = ["/", "/reviews", "/stations", "/overview", "/log", "/audit"]
    for path in [*lists, *about_it, f"/captures/{capture.id}", f"/subject?id={query}missing"]:
        page.goto(path)
        expect(page.get_by_role("main")).to_contain_text(name)
        expect(page.locator("img[src=x]")).to_have_count(0)
    page.goto(f"/try?subject={query}")
    expect(page.get_by_label("Subject")).to_have_value(name)


def test_every_page_says_that_a_worker_or_the_broker_is_down_and_it_is_recorded(
    stack, log_in, servers
):
    page, health = log_in(), f"{stack.settings.console_url}/healthz"
    page.goto("/subjects")
    with stack.without("verifier"):
        expect(page.get_by_role("alert")).to_contain_text("No verifier is running", timeout=60_000)
        servers.rabbitmq.freeze()
        try:
            expect(page.get_by_role("alert")).to_contain_text("RabbitMQ does not", timeout=60_000)
            expect(page.get_by_role("alert")).to_contain_text("Tell customers")
            assert page.request.get(health).status == 503
        finally:
            servers.rabbitmq.thaw()
    expect(page.get_by_role("alert")).to_have_count(0, timeout=60_000)
    page.goto("/")
    for name in ("Worker away", "Broker away"):
        expect(page.get_by_role("row", name=name).first).to_contain_text("recovery")
