"""A bank's systems and a thin station, against one running stack."""

import hashlib
import json
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import httpx2
import msgpack
import pytest

from inkgate.operations.fleet.stations import add_station
from inkgate.protocol.topology import EVENTS
from inkgate.vocabulary import Scope
from support import slips
from support.counter import ADMIN
from support.deployment import deployed, environment, json_lines
from support.hosts import receiving, unzipped, zipped
from support.servers import ROOT, eventually

pytestmark = pytest.mark.xdist_group("bank")


@pytest.fixture(scope="module")
def receivers():
    with receiving(refusals=1) as events, receiving() as alerts:
        alerts.secret = events.secret
        yield events, alerts


@pytest.fixture(scope="module")
def bank(servers, receivers, tmp_path_factory):
    events, alerts = receivers
    hooks = {"events_url": events.url, "webhook_url": alerts.url, "webhook_secret": events.secret}
    folder = tmp_path_factory.mktemp("bank")
    with deployed(folder, **servers.everything("postgresql"), **hooks) as running:
        yield running


def test_a_host_goes_from_its_archive_to_a_dispute_with_the_api_alone(bank, receivers):
    events, alerts = receivers
    till, today = bank.new_station().account, datetime.now(UTC).date()
    host, kiosk = bank.api(*set(Scope) - {Scope.CAPTURES}), bank.api(Scope.CAPTURES, station=till)

    def sign(purpose, subject, slip, **query):
        query |= {"purpose": purpose, "subject": subject}
        return kiosk.post("/captures", params=query, content=slip).raise_for_status().json()

    scans = {f"cards/{n}.png": slips.genuine(n) for n in range(5)}
    manifest = "file,subject\n" + "".join(f"{name},007\n" for name in scans)
    (done,) = host.post("/imports", content=zipped({"manifest.csv": manifest, **scans})).json()
    assert (done["subject"], done["result"], done["references"]) == ("007", "imported", 5)
    host.post("/enrolments", json={"subject": "008", "station": till, "samples": 3})
    assert [sign("enrol", "008", slips.stranger(n)) for n in range(3)][-1]["outcome"] == "enrolled"

    sign("verify", "007", slips.genuine(5), transaction="pay-1")
    assert eventually(lambda: events.events("pay-1")) == [("outcome.final", "accepted")]

    assert sign("verify", "007", slips.genuine(5), transaction="pay-2")["outcome"] == "referred"
    assert eventually(lambda: events.events("pay-2")) == [("review.opened", "referred")]
    (waiting,) = host.get("/reviews", params={"limit": 1}).json()
    review = host.get(f"/reviews/{waiting['id']}").json()
    assert (review["reason"], len(review["references"])) == ("replay", 5)
    metrics = f"{bank.settings.console_url}/metrics"
    eventually(lambda: "inkgate_reviews_waiting 1" in httpx2.get(metrics, trust_env=False).text)
    answer = {"reviewer": "teller 4", "note": "A photocopy."}
    host.post(f"/reviews/{waiting['id']}/refuse", json=answer).raise_for_status()
    settled = [("outcome.final", "rejected"), ("review.settled", "rejected")]
    eventually(lambda: events.events("pay-2")[1:] == settled)
    assert eventually(lambda: {each["reason"] for each in alerts.taken}) == {"replay"}

    days = {"since": str(today), "until": str(today + timedelta(days=2))}
    pages = [host.get("/outcomes", params={**days, "station": till, "limit": 2})]
    while "next" in pages[-1].links:
        pages.append(host.get(pages[-1].url.join(pages[-1].links["next"]["url"])))
    day = [each["final_outcome"] for page in pages for each in page.json()]
    assert day == ["rejected", "accepted", "enrolled", "sample_taken", "sample_taken"]

    copy = hashlib.sha256(slips.genuine(5)).hexdigest()
    evidence = host.get("/evidence", params={"transaction": "pay-2", "sha256": copy})
    assert evidence.headers["inkgate-scan-judged"] == "true"
    assert b"A photocopy." in unzipped(evidence.content)["index.html"]


def test_a_station_waits_for_its_review_and_the_exchange_hears_of_it(bank):
    subject = bank.enrolled()
    with bank.broker.connect() as link, bank.local() as station:
        link.listen(queue := slips.new_name("host"))
        link.call(link.channel.queue_bind, queue, EVENTS, "review.opened")
        referred = station.verify(subject, slips.genuine(0))
        event = msgpack.unpackb(link.receive(30).body)
        assert (event["event"], event["data"]["subject"]) == ("review.opened", subject)
        assert station.wait_for_review(referred.capture_id, 0.1).review == "pending"
        confirming = ("review", "confirm", event["data"]["id"], "--note", "Seen signing.")
        threading.Thread(target=bank.command, args=confirming).start()
        assert station.wait_for_review(referred.capture_id, 120).outcome == "accepted"
        assert station.wait_for_review("never sent").reason == "unknown_capture"
    (shown,) = json_lines(bank.command("review", "show", event["data"]["id"], "--json"))
    assert [step["note"] for step in shown["history"]] == ["Seen signing."]


def test_verify_needs_nothing_that_windows_lacks(bank):
    program = "import sys; sys.modules['fcntl'] = None; from inkgate.cli.main import main; main()"
    finished = subprocess.run(
        [sys.executable, "-c", program, "verify", "nobody", "-"],
        env=environment(bank.settings.data_dir),
        input=slips.BLANK,
    )
    assert finished.returncode == 12


def test_the_thin_station_is_small_resolves_on_windows_and_works_from_its_wheel(bank, tmp_path):
    def pip(*arguments, python=sys.executable):
        command = [sys.executable, "-m", "pip", "--python", python, "--quiet", *arguments]
        subprocess.run([*command, "--constraint", ROOT / "constraints.txt"], check=True)

    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT / "deploy/station")
    (wheel,), thin = tmp_path.glob("*.whl"), tmp_path / "thin"
    for platform in ("win32", "win_arm64"):
        elsewhere = ("--platform", platform, "--python-version", "3.12", "--only-binary", ":all:")
        pip("install", "--dry-run", "--target", tmp_path / platform, *elsewhere, wheel)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", thin], check=True)
    pip("install", "--compile", wheel, python=thin / "bin/python")
    assert 10e6 < sum(file.stat().st_size for file in (thin / "lib").rglob("*")) < 30e6

    station = add_station(bank.store, ADMIN, slips.new_name("thin"))
    (tmp_path / "thin.json").write_text(station.model_dump_json())
    scan = tmp_path / "scans/verify" / bank.enrolled() / "slip.png"
    scan.parent.mkdir(parents=True)
    scan.write_bytes(slips.genuine(5))
    command = [thin / "bin/inkgate-station", "watch", "scans", "--station", "thin.json"]
    watch, outcome = subprocess.Popen(command, cwd=tmp_path), scan.with_suffix(".png.outcome.json")
    try:
        eventually(lambda: outcome.exists() or watch.poll() is not None)
    finally:
        watch.kill()
    assert json.loads(outcome.read_text())["outcome"] == "accepted"
