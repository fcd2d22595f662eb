"""Forms that are mistyped, left open, or sent while something else goes on."""

import pytest
from playwright.sync_api import expect

from inkgate.errors import Refusal
from inkgate.operations.access.operators import add_operator
from inkgate.operations.access.tokens import add_token
from inkgate.operations.enrolling.enrolments import enrolment_of, open_enrolment
from inkgate.operations.fleet.stations import (
    StationSettings,
    add_station,
    change_station,
    describe_station,
)
from inkgate.store.tables import Role
from inkgate.vocabulary import Risk, Scope
from support import slips
from support.counter import ADMIN


def test_a_site_has_one_spelling_wherever_it_is_named(counter):
    store = counter.store
    add_operator(store, ADMIN, "ann", Role.OPERATOR, ["harbour"])
    for name_it in (
        lambda site: add_station(store, ADMIN, "new", StationSettings(site=site)),
        lambda site: change_station(store, ADMIN, "till", StationSettings(site=site)),
        lambda site: add_operator(store, ADMIN, "ben", Role.OPERATOR, [site]),
        lambda site: add_token(store, ADMIN, "host", [Scope.ALERTS], sites=[site]),
    ):
        with pytest.raises(Refusal, match='another site than "harbour"'):
            name_it("Harbour")
    # One that was cut off before can still be brought back.
    counter.add_station("old", site="Harbour")
    assert change_station(store, ADMIN, "old", StationSettings(site="harbour")).site == "harbour"


def test_a_stations_form_keeps_what_was_typed_and_undoes_no_colleagues_change(counter, page_of):
    def save(**boxes):
        for label, text in boxes.items():
            page.get_by_label(label).fill(text)
        with page.expect_navigation():
            page.get_by_role("button", name="Save").click()
        station = describe_station(counter.store, ADMIN, "till")
        return station.site, station.risk_floor, station.field

    counter.add_station("other", site="harbour")
    page = page_of("boss")
    page.goto("/station?name=till")
    assert save(**{"new site": "Harbour"}) == ("main", "low", None)
    expect(page.get_by_role("alert")).to_contain_text('another site than "harbour"')
    expect(page.get_by_role("alert")).to_be_in_viewport()

    page.get_by_label("Site", exact=True).select_option("harbour")
    assert save(**{"new site": "", "Field": "top half"}) == ("main", "low", None)
    expect(page.get_by_role("alert")).to_contain_text("left, top, right, bottom")
    expect(page.get_by_label("Field")).to_have_value("top half")
    expect(page.get_by_label("Site", exact=True)).to_have_value("harbour")

    change_station(counter.store, ADMIN, "till", StationSettings(risk_floor=Risk.HIGH))
    assert save(Field="0,0,1,0.5") == ("main", "high", None)
    expect(page.get_by_role("alert")).to_contain_text("Someone changed")
    assert save(Field="0,0,1,0.5") == ("main", "high", "0,0,1,0.5")


def test_opening_an_enrolment_discards_no_samples_and_a_mistake_can_be_mended(counter, page_of):
    def open_one():
        with page.expect_navigation():
            page.get_by_role("button", name="Open an enrolment").click()

    open_enrolment(counter.store, ADMIN, "bob", "till")
    counter.enrol("bob", slips.genuine(0))
    page = page_of("ann", "main")
    page.goto("/subjects")
    page.get_by_label("New subject's id").fill("bob")
    page.get_by_label("Station").fill("tll")
    open_one()
    expect(page.get_by_role("alert")).to_contain_text("There is no station tll")
    page.get_by_label("Station").fill("till")
    for _ in ("from the list", "from the subject's page"):
        open_one()
        expect(page.get_by_role("status")).to_contain_text("1 of 5 samples")
        assert enrolment_of(counter.store, ADMIN, "bob").have == 1
    page.get_by_role("button", name="Cancel").click()
    open_one()
    expect(page.get_by_text("Enrolling: 0 of 5")).to_be_visible()
