from collections import defaultdict

import httpx2
import pytest

from inkgate.operations.access.tokens import list_tokens, revoke_token
from inkgate.vocabulary import Scope
from support import slips
from support.counter import ADMIN
from support.servers import eventually


def open_page(deployment, path):
    return httpx2.get(deployment.settings.console_url + path, trust_env=False)


def test_every_route_needs_a_token_with_its_scope_but_health_is_open(deployment):
    paths = open_page(deployment, "/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    assert len(routes) > 10
    nobody, revoked = deployment.api(), deployment.api(*set(Scope) - {Scope.CAPTURES})
    revoke_token(
        deployment.store, ADMIN, max(list_tokens(deployment.store), key=lambda t: t.created_at).name
    )
    narrow = deployment.api(Scope.ALERTS)
    for method, path in routes:
        url = path.removeprefix("/api/v1").format_map(defaultdict(lambda: "1"))
        assert nobody.request(method, url).status_code == 401
        assert revoked.request(method, url).status_code == 401
        assert (narrow.request(method, url).status_code == 403) != url.startswith("/alerts")
    assert open_page(deployment, "/healthz").json() == {"ok": True}
    assert "inkgate_queue_depth" in open_page(deployment, "/metrics").text


def test_a_host_and_an_http_station_enrol_verify_look_up_and_erase(deployment):
    till, subject = deployment.new_station().account, slips.new_name("a/b c")
    host = deployment.api(
        Scope.ENROLMENTS, Scope.OUTCOMES, Scope.SUBJECTS, Scope.ERASE, Scope.ALERTS, Scope.UNLOCK
    )
    station = deployment.api(Scope.CAPTURES, station=till)

    def submit(purpose, slip, **query):
        query |= {"purpose": purpose, "subject": subject}
        return station.post("/captures", params=query, content=slip).raise_for_status().json()

    opened = host.post("/enrolments", json={"subject": subject, "station": till, "samples": 3})
    assert opened.status_code == 201
    assert submit("enrol", slips.genuine(0))["outcome"] == "sample_taken"
    assert host.get(f"/enrolments/{subject}").json()["have"] == 1
    assert [submit("enrol", slips.genuine(n))["outcome"] for n in (1, 2)][-1] == "enrolled"
    assert host.get(f"/subjects/{subject}").json()["references"] == 3
    again = host.post("/enrolments", json={"subject": subject, "station": till})
    assert (again.status_code, again.json()["reason"]) == (409, "already_enrolled")

    reply = submit("verify", slips.genuine(5), transaction=subject, capture_id="c1")
    assert (reply["outcome"], "score" in reply) == ("accepted", False)
    assert submit("verify", slips.genuine(5), transaction=subject, capture_id="c1") == reply
    assert station.get("/captures/c1").json() == reply
    (outcome,) = host.get("/outcomes", params={"transaction": subject}).json()
    assert (outcome["final_outcome"], outcome["station"]) == ("accepted", till)
    assert subject in host.get("/outcomes.csv").text

    assert submit("verify", slips.BLANK)["reason"] == "blank"
    (alert,) = [each for each in host.get("/alerts").json() if each["station"] == till]
    assert host.post(f"/alerts/{alert['id']}/resolve").json()["state"] == "resolved"

    assert host.delete(f"/locks/{subject}").status_code == 204
    assert host.delete(f"/subjects/{subject}").json()["pseudonym"].startswith("erased-")
    assert host.get("/subjects", params={"search": subject}).json() == []


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (("GET", "/subjects?search=%00"), 422),
        (("GET", "/subjects?limit=0"), 422),
        (("GET", "/subjects/%00"), 422),
        (("GET", "/subjects/nobody"), 404),
        (("GET", "/outcomes?transaction=%00"), 422),
        (("POST", f"/alerts/{2**64}/resolve"), 422),
        (("POST", "/enrolments"), 422),
    ],
)
def test_a_bad_request_is_told_its_cause(deployment, request_, status):
    response = deployment.api(*set(Scope) - {Scope.CAPTURES}).request(*request_)
    assert (response.status_code, bool(response.json()["detail"])) == (status, True)


def test_a_large_body_is_refused_before_it_is_read(deployment):
    assert deployment.api().post("/enrolments", content=bytes(100_000)).status_code == 413


def test_a_host_vouches_for_a_visit_and_then_disputes_it(deployment):
    subject, host = (
        deployment.enrolled(),
        deployment.api(Scope.VISITS, Scope.OUTCOMES, Scope.SUBJECTS),
    )
    with deployment.local() as station:
        station.verify(subject, slips.genuine(5))
    outcome, *_ = host.get("/outcomes", params={"subject": subject}).json()

    def references():
        return host.get(f"/subjects/{subject}").json()["references"]

    assert host.post(f"/visits/{outcome['id']}/vouch").json()["signatures"] == 1
    eventually(lambda: references() == 6)
    assert host.post(f"/visits/{outcome['id']}/dispute").json()["signatures"] == 1
    assert references() == 5
    assert host.post(f"/visits/{outcome['id']}/vouch").json()["reason"] == "disputed"
