"""Nothing of one site reaches another's operators, by any route."""

import re

import httpx2
import pytest

from inkgate.console.app import PAGES
from inkgate.console.viewer import COOKIE
from inkgate.errors import Refusal
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.access.tokens import add_token
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.operations.fleet.stations import StationSettings, change_station
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.holds import place_hold
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.reviews import settle
from inkgate.store.columns import Table
from inkgate.vocabulary import Review, Scope
from support import slips
from support.console import login_of, served
from support.counter import ADMIN

SOUTH = Actor("south-clerk", ("south",))
# These name no row, or are rightly done to a subject by anyone who serves them.
FOR_EVERY_SITE = {
    *("/login", "/logout", "/account", "/sign-on", "/sign-on/callback", "/subject/unlock"),
    "/api/v1/locks/{subject}",
}
BODIES = {
    "/api/v1/enrolments": {"subject": "bob", "station": "south-till", "replace": True},
    "/api/v1/holds": {"transaction": "south-payment"},
    "/api/v1/replacements/{subject}": {"reviewer": "r"},
    "/api/v1/reviews/{review_id}/correct": {"reviewer": "r", "note": "n", "answer": "closed"},
}


def record_of(store):
    with store.read() as work:
        tables = (each for each in Table.metadata.sorted_tables if each.name != "audit")
        return {each.name: set(map(repr, work.sql.execute(each.select()))) for each in tables}


def test_no_route_shows_or_changes_what_is_another_sites(counter):
    store, subject = counter.store, counter.enrolled("bob", samples=3)
    counter.add_station("south-till", site="south")
    there = {"station": "south-till", "transaction": "south-payment"}
    counter.verify(subject, slips.genuine(0), **there)
    settle(store, SOUTH, counter.latest().id, Review.REFUSED, note="south-note")
    counter.verify(subject, slips.genuine(1), capture_id="south-capture", **there)
    review, alert = counter.latest(), list_alerts(store, SOUTH)[0]
    hold = place_hold(store, SOUTH, transaction="south-payment")
    open_enrolment(store, SOUTH, subject, "south-till", replace=True)
    counter.enrol(subject, slips.genuine(9), station="south-till")

    secret = login_of(store, "clerk", "main")
    scopes = [each for each in Scope if each not in (Scope.CAPTURES, Scope.ERASE, Scope.IMPORTS)]
    token = add_token(store, ADMIN, "host", scopes, sites=["main"])
    csrf = digest_of(f"csrf {secret}")
    headers = {"Cookie": f"{COOKIE}={secret}", "Authorization": f"Bearer {token}", "X-CSRF": csrf}
    named = {"id": subject, "subject": subject, "name": "south-till", "site": "south", **there}
    form = named | {"csrf": csrf, "answer": "closed", "note": "n", "samples": 5, "hold": hold.id}
    form |= {"reference": 1, "risk_floor": "high", "purpose": "verify", "replace": "true"}
    form |= {"seen": "a version"}
    in_path = {"alert_id": alert.id, "subject": subject, "hold_id": hold.id}

    before, statuses = record_of(store), {}
    with (
        served(store) as url,
        httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as web,
    ):
        described = web.get("/openapi.json").json()["paths"]
        routes = [(m.upper(), path) for path in described for m in described[path]]
        routes += [(*each.methods, each.path) for page in PAGES for each in page.router.routes]
        for method, route in routes:
            if route in FOR_EVERY_SITE:
                continue
            path = re.sub(r"{(\w+)}", lambda key: str(in_path.get(key[1], review.id)), route)
            if route in described:
                taken = [
                    each["name"] for each in described[route][method.lower()].get("parameters", [])
                ]
                query = {key: value for key, value in there.items() if key in taken}
                body = BODIES.get(route, {"reviewer": "r", "note": "n"})
                sent = {"json": body} if "requestBody" in described[route][method.lower()] else {}
            else:
                query = form if route == "/try/capture" else named
                sent = {"data": form | {"subject": "" if route == "/holds" else subject}}
            for params in (query, {}):
                answer = web.request(
                    method, path, params=params, **sent if method == "POST" else {}
                )
                statuses.setdefault((method, route), answer.status_code)
                # What was asked for may come back, in a search box or a refusal.
                assert params or method == "POST" or "south" not in answer.text, route
                assert not re.search("south-(clerk|note|capture)", answer.text), route
                assert review.id not in answer.text, route
        page = web.get("/subject", params={"id": subject}).text
    assert not re.search('south|alt="Sample|Cancel', page)
    assert page.count('alt="Reference') == 3
    assert record_of(store) == before
    # Each request was well formed, so that only the site stood in its way.
    assert set(statuses.values()) == {200, 303, 403, 404}, statuses
    assert {each.action for each in audit_trail(store, ADMIN, person="clerk")} <= {
        "viewed signatures",
        "exported the decision log",
    }


def test_a_moved_stations_alerts_go_to_its_new_site(counter):
    counter.verify("a", slips.BLANK)
    with pytest.raises(Refusal, match="administrator"):
        change_station(
            counter.store, Actor("clerk", ("main",)), "till", StationSettings(site="south")
        )
    change_station(counter.store, ADMIN, "till", StationSettings(site="south"))
    counter.verify("b", slips.BLANK)
    found = {(each.site, each.subject, each.count) for each in list_alerts(counter.store, ADMIN)}
    both = Actor("clerk", ("main", "south"))
    (newest,) = find_outcomes(counter.store, both, 1)
    (older,) = find_outcomes(counter.store, both, 1, newest.id)
    assert (newest.site, older.site) == ("south", "main")
    assert found == {("main", "a", 1), ("south", "b", 1)}
