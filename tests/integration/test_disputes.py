"""Reviews by API, their corrections, holds and the evidence."""

import base64
import hashlib
import json
from datetime import timedelta

import msgpack
import pytest
from sqlalchemy import update

from inkgate.errors import Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.thresholds import audit_thresholds
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.references import on_file
from inkgate.store.tables import Decision, KeptInk
from inkgate.vocabulary import Scope, Service
from support import slips
from support.counter import ADMIN, NEVER_SURE
from support.deployment import json_lines
from support.hosts import by, command, host_of, refer, refusal, unzipped


def test_a_correction_takes_back_all_that_a_confirmation_did_and_the_history_stays(counter):
    subject, host = counter.enrolled(), host_of(counter)
    counter.lock(subject)
    review = refer(counter, subject)
    assert refusal(host.post(f"{review}/correct", json=by("b", answer="refused")))[0] == 409
    confirmed = host.post(f"{review}/confirm", json=by("a", add_reference=True)).json()
    assert (confirmed["final_outcome"], confirmed["reviewed_by"]) == ("accepted", "a")
    assert refusal(host.post(f"{review}/refuse", json=by("b"))) == (409, "review_over")
    standing = describe_subject(counter.store, subject)
    assert (standing.locked, standing.references) == (False, 6)

    for body, reason in (
        (by(" A", answer="refused"), "same_person"),
        (by("b", answer="refused", note=" "), "note_needed"),
        (by("b", answer="confirmed"), "no_change"),
    ):
        assert refusal(host.post(f"{review}/correct", json=body)) == (409, reason)
    host.post(f"{review}/correct", json=by("b", answer="refused")).raise_for_status()
    standing, found = describe_subject(counter.store, subject), host.get(review).json()
    assert (standing.locked, standing.references, found["final_outcome"]) == (True, 5, "rejected")
    assert [(step["kind"], step["answer"], step["note"]) for step in found["history"]] == [
        ("settled", "confirmed", "says a"),
        ("corrected", "refused", "says b"),
    ]
    host.delete(f"/subjects/{subject}")
    assert [step["note"] for step in host.get(review).json()["history"]] == [None, None]


def test_a_review_shows_its_whole_visit_to_its_own_site_alone(counter):
    subject = counter.enrolled()
    review = refer(counter, subject, transaction="t")
    scopes = Scope.REVIEWS, Scope.OUTCOMES, Scope.EVIDENCE
    home, away = (host_of(counter, *scopes, sites=[site]) for site in ("main", "north"))
    (listed,), found = home.get("/reviews").json(), home.get(review).json()
    assert (listed["reason"], found["id"]) == ("borderline", listed["id"])
    assert len(found["signatures"]) == len(home.get("/outcomes?transaction=t").json()) > 1
    for each in found["signatures"] + found["references"]:
        assert base64.b64decode(each["png"]).startswith(b"\x89PNG")
    assert 0 <= found["forged_share"] <= 1

    assert away.get("/reviews").json() == away.get("/outcomes").json() == []
    assert away.get(review).status_code == away.get("/evidence?transaction=t").status_code == 404
    assert away.post(f"{review}/confirm", json=by("a")).status_code == 404
    assert away.post("/holds", json={"transaction": "t"}).status_code == 404
    with pytest.raises(Refusal, match="cannot be limited"):
        host_of(counter, Scope.ERASE, sites=["main"])

    home.get(review)
    on_file(counter.store, ADMIN, subject)
    trail = audit_trail(counter.store, ADMIN, subject=subject)
    assert [each.detail for each in trail if "viewed" in each.action] == [None, listed["id"]]


@pytest.mark.parametrize("what", ["transaction", "subject"])
def test_a_hold_keeps_evidence_from_retention_and_erasure_until_it_is_released(counter, what):
    store, host = counter.store, host_of(counter)
    counter.verify(counter.enrolled("s"), slips.stranger(0), transaction="s")
    held = counter.latest().id
    counter.verify("s", slips.stranger(1), transaction="other")
    other = counter.latest().id
    counter.enrol_again("s", (7, 8, 9))
    hold = host.post("/holds", json={what: "s", "note": "case 12"}).json()
    assert host.post("/holds", json={what: "s"}).json() == hold == host.get("/holds").json()[0]
    with store.write() as work:
        work.sql.execute(update(KeptInk).values(at=work.now - timedelta(days=31)))
    delete_expired(store)
    assert len(case_of(store, ADMIN, held).references) == 5
    assert bool(case_of(store, ADMIN, other).ink) == (what == "subject")
    assert refusal(host.delete("/subjects/s")) == (409, "on_hold")
    assert host.delete(f"/holds/{hold['id']}").status_code == 204
    delete_expired(store)
    assert case_of(store, ADMIN, held).ink is None
    assert host.delete("/subjects/s").status_code == 200


def test_the_evidence_is_what_was_judged_then_and_knows_the_scan(counter, tmp_path):
    subject, host, transaction = counter.enrolled("<b>"), host_of(counter), "<i>/1"
    counter.verify(subject, slips.genuine(5), transaction=transaction)

    def export(scan):
        query = {"transaction": transaction, "sha256": hashlib.sha256(scan).hexdigest()}
        response = host.get("/evidence", params=query)
        return response.headers["inkgate-scan-judged"], unzipped(response.content)

    (judged, before), then = export(slips.genuine(5)), counter.latest()
    counter.enrol_again(subject, range(3), writer=1)
    other, after = export(slips.genuine(6))
    assert (judged, other) == ("true", "false")
    images = {name: data for name, data in before.items() if name.endswith(".png")}
    assert images.items() <= after.items() and len(images) >= 6
    page, dossier = after["index.html"].decode(), json.loads(after["evidence.json"])
    assert "<b>" not in page and "<i>" not in page and then.file_sha256 in page
    assert dossier["exhibits"][0]["capture"]["accept_from"] == then.accept_from
    assert [each["action"] for each in dossier["audit"]].count("exported evidence") == 2

    (tmp_path / "scan").write_bytes(slips.genuine(6))
    options = ("--transaction", transaction, "--output", tmp_path / "e.zip", "--json")
    finished = command(counter, "evidence", *options, "--scan", tmp_path / "scan")
    assert (finished.returncode, json_lines(finished)[0]["scan"]["judged"]) == (10, False)
    assert unzipped((tmp_path / "e.zip").read_bytes()).keys() == after.keys()

    host.delete(f"/subjects/{subject}")
    judged, erased = export(slips.genuine(5))
    assert (judged, sorted(erased)) == ("null", ["SHA256SUMS", "evidence.json", "index.html"])
    assert subject not in erased["evidence.json"].decode()


def test_a_start_with_other_thresholds_is_audited_once_and_so_is_the_way_back(counter):
    shipped = counter.profile
    counter.use_policy(NEVER_SURE)
    for profile in (shipped, counter.profile, counter.profile, shipped, shipped):
        audit_thresholds(counter.store, Service.VERIFIER, profile)
    assert ["1000000.0" in each.detail for each in audit_trail(counter.store, ADMIN)] == [
        False,
        True,
    ]


def test_a_cursor_skips_nothing_among_equal_times_and_a_query_is_read_strictly(counter):
    host = host_of(counter)
    capture = {"version": 1, "type": "capture", "purpose": "verify", "file": slips.BLANK}
    nils = dict.fromkeys(["risk", "field", "transaction", "compression"])
    for subject in "abcde":
        assert counter.send(msgpack.packb(capture | nils | {"subject": subject})).reason == "blank"
    with counter.store.write() as work:
        work.sql.execute(update(Decision).values(at=work.now))
    day, query, seen = work.now.date(), {"limit": 2}, []
    while page := host.get("/outcomes", params=query | {"since": str(day)}).json():
        seen += [each["subject"] for each in page]
        query["cursor"] = page[-1]["id"]
    assert seen == list("edcba")
    assert host.get(f"/outcomes?until={day}").json() == []
    assert len(host.get(f"/outcomes.csv?since={day}").text.splitlines()) == 6

    assert host.post("/imports", content=b"no ZIP").status_code == 422
    for bad in (
        "cursor=x",
        "transaction=a&transaction=b",
        "since=20270102",
        "since=0001-01-01T00:00%2B09:00",
    ):
        assert host.get(f"/outcomes?{bad}").status_code == 422
    for path, methods in host.app.openapi()["paths"].items():
        for method in methods:
            url = "http://testserver" + path.replace("{", "").replace("}", "")
            answer = host.request(method, f"{url}?transacton=x")
            assert (answer.status_code, answer.json()["detail"][:10]) == (422, "transacton"), path


def test_a_disputed_visit_keeps_its_evidence_and_needs_no_transaction_for_it(counter):
    subject, host = counter.enrolled(), host_of(counter)
    counter.verify(subject, slips.genuine(5))
    disputed = counter.latest().id
    counter.verify(subject, slips.BLANK)
    for capture in (disputed, counter.latest().id):
        assert host.post(f"/visits/{capture}/dispute").json()["captures"] == [capture]
    counter.enrol_again(subject, (7, 8, 9))
    counter.pass_time(days=400)
    delete_expired(counter.store)
    case = case_of(counter.store, ADMIN, disputed)
    assert (case.ink is not None, len(case.references)) == (True, 5)
    files = unzipped(host.get("/evidence", params={"capture": disputed}).content)
    assert "captures/1.png" in files and b"disputed" in files["index.html"]
    assert host.get("/evidence").status_code == 422
    assert command(counter, "outcomes").stdout.count(b"disputed") == 2


def test_each_note_is_a_hold_of_its_own_and_stays_at_its_site(counter):
    subject = counter.enrolled()
    counter.add_station("far", site="south")
    for number, station in enumerate(("till", "far"), 5):
        counter.verify(subject, slips.genuine(number), station=station, transaction="1001")
    home, away = (host_of(counter, Scope.EVIDENCE, sites=[site]) for site in ("main", "south"))
    colleague = host_of(counter, Scope.EVIDENCE, sites=["main"])
    for note in ("case 1", "case 2", "case 2"):
        home.post("/holds", json={"transaction": "1001", "note": note}).raise_for_status()
    home.post("/holds", json={"subject": subject, "note": "case 3"}).raise_for_status()

    def notes(host):
        return [each["note"] for each in host.get("/holds").json()]

    assert notes(home) == notes(colleague) == ["case 3", "case 2", "case 1"]
    assert [
        (each["subject"], each["placed_by"], each["note"]) for each in away.get("/holds").json()
    ] == [(subject, None, None)]
    for target in ({"transaction": "1001"}, {"subject": subject}):
        assert away.post("/holds", json=target).json()["note"] is None
    assert notes(host_of(counter)) == [None, None, "case 3", "case 2", "case 1"]
