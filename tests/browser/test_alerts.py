"""Handling alerts, and being told of outages."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from inkgate.errors import Outage
from inkgate.monitor import outages
from inkgate.monitor.conditions import update_conditions
from inkgate.monitor.outages import FAILED_POLLS, CacheWatch
from inkgate.operations.fleet.alerts import list_alerts, resolve
from inkgate.store.tables import Alert
from inkgate.vocabulary import Concern
from support import slips
from support.counter import ADMIN


def test_a_click_lands_on_the_alert_that_it_was_aimed_at_and_can_be_undone(counter, page_of):
    def unresolved():
        return sorted(alert.station for alert in list_alerts(counter.store, ADMIN))

    def click_in_place():
        page.mouse.down()
        page.mouse.up()

    counter.add_station("other")
    counter.verify("a", slips.BLANK)
    with counter.store.write() as work:
        work.sql.execute(update(Alert).values(raised_at=work.now - timedelta(minutes=30)))
    page = page_of("ann", "main")
    page.goto("/")
    raised = page.locator("article time").inner_text()
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_role("article")).to_contain_text(f"{raised} · a · Acknowledged by ann")

    page.get_by_role("button", name="Resolve").hover()
    counter.verify("b", slips.BLANK, station="other")
    expect(page.get_by_role("article")).to_have_count(2)
    click_in_place()
    expect(page.get_by_role("status")).to_contain_text("Resolved: blank at till")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("article").last).to_contain_text("Acknowledged by ann")

    # A colleague resolves the one under the pointer, and the next takes its place.
    page.goto("/")
    page.get_by_role("button", name="Resolve").first.hover()
    resolve(counter.store, ADMIN, max(alert.id for alert in list_alerts(counter.store, ADMIN)))
    expect(page.get_by_role("article")).to_have_count(1)
    click_in_place()
    page.reload()
    assert unresolved() == ["till"]

    boss = page_of("boss")
    boss.goto("/audit?station=till")
    expect(boss.locator("tbody tr").first).to_contain_text("ann reopened the alert Blank.")
    boss.get_by_role("link", name="Blank").first.click()
    expect(boss.get_by_role("article")).to_contain_text("pen writes")


def test_an_alert_that_a_later_one_follows_is_not_reopened(counter, page_of):
    counter.verify("a", slips.BLANK)
    page = page_of("ann", "main")
    page.goto("/")
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_role("button", name="Reopen")).to_be_visible()
    counter.verify("b", slips.BLANK)
    expect(page.get_by_role("button", name="Reopen")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("has a later alert")
    assert [alert.subject for alert in list_alerts(counter.store, ADMIN)] == ["b"]


def test_the_banner_turns_away_only_customers_who_cannot_sign(counter, page_of):
    page = page_of("ann", "main")
    page.goto("/subjects")
    banner = page.get_by_role("alert")
    update_conditions(counter.store, Concern.WORKER_AWAY, {"enrolment-model": "One is away."})
    update_conditions(counter.store, Concern.QUEUE_GROWING, {"inkgate.enrolment-model": "Slow."})
    expect(banner).to_contain_text(re.compile("away. Slow.*can sign as usual.*enrol later", re.S))
    update_conditions(counter.store, Concern.WORKER_AWAY, {"verifier": "Another is away."})
    expect(banner).to_contain_text("We cannot take signatures")
    page.route("/waiting", lambda route: route.abort())
    expect(banner).to_contain_text("let customers try to sign")
    expect(banner).not_to_contain_text("We cannot take signatures")


def test_it_is_not_all_quiet_while_redis_is_away_or_the_console_hangs(counter, page_of, servers):
    page, watch = page_of("ann", "main"), CacheWatch()
    page.goto("/")
    expect(page.get_by_text("All quiet")).to_be_visible()
    servers.redis.freeze()
    try:
        for _ in range(FAILED_POLLS):
            watch.poll(counter.store)
    finally:
        servers.redis.thaw()
    expect(page.get_by_role("article")).to_contain_text("For an administrator")
    resolve(counter.store, ADMIN, list_alerts(counter.store, ADMIN)[0].id)
    expect(page.get_by_role("article")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Redis.*sign as usual", re.S))
    expect(page.get_by_text("All quiet")).to_have_count(0)

    # Out of touch with the console, the page no longer knows that customers can sign.
    page.route("/waiting", lambda route: route.abort())
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    expect(page.get_by_text("sign as usual")).to_be_hidden()
    page.unroute("/waiting")
    watch.poll(counter.store)
    expect(page.get_by_text("All quiet")).to_be_visible()

    page.route("/waiting", lambda _: None)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_text("All quiet")).to_be_hidden()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_lost_database_is_told_at_once_and_recorded_afterwards(
    counter, page_of, servers, monkeypatch
):
    monkeypatch.setattr(outages, "MISSED_POLLS", 0)
    page, watch = page_of("ann", "main"), outages.OutageWatch()
    page.goto("/")
    servers.postgres.kill()
    try:
        with pytest.raises(Outage):
            watch.poll(counter.store)
        expect(page.get_by_role("alert")).to_contain_text("The database cannot be used")
        expect(page.get_by_text("All quiet")).to_be_hidden()
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Tell customers")
    finally:
        servers.wait()
    watch.poll(counter.store)
    page.reload()
    expect(page.get_by_role("row", name="Database away")).to_contain_text("recovery")
