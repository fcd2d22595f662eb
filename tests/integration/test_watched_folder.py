import json
import socket
import time

import pytest

from inkgate.errors import Outage
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.runtime.broker import Broker
from inkgate.station import Station
from inkgate.station.watch import SETTLING_SECONDS, FolderWatch
from support import slips
from support.counter import ADMIN
from support.servers import eventually


@pytest.fixture
def watch(lone_deployment, tmp_path):
    with lone_deployment.local() as station:
        yield FolderWatch(tmp_path, station, print)


def settle(watch):
    replies = list(watch.poll())
    time.sleep(SETTLING_SECONDS + 0.05)
    return [reply for _, reply in replies + list(watch.poll())]


def outcome_beside(file):
    return json.loads(file.with_name(f"{file.name}.outcome.json").read_text())


def test_subject_and_purpose_come_from_the_folder_or_the_name(lone_deployment, watch, tmp_path):
    subject = lone_deployment.enrolled(slips.new_name("a/b"))
    written = subject.replace("/", "%2F")
    (tmp_path / "verify" / written).mkdir(parents=True)
    files = {
        tmp_path / "verify" / written / "scan.png": ("accepted", slips.genuine(5)),
        tmp_path / f"verify__{written}__0001.png": ("rejected", slips.stranger(0)),
        tmp_path / "holiday.png": ("invalid", slips.genuine(6)),
    }
    for file, (_, slip) in files.items():
        file.write_bytes(slip)
    (tmp_path / "verify__x.png.part").write_bytes(b"")
    assert len(settle(watch)) == 3
    assert [outcome_beside(file)["outcome"] for file in files] == [
        each for each, _ in files.values()
    ]


def test_a_half_written_scan_gets_no_outcome_until_it_is_whole(lone_deployment, watch, tmp_path):
    file, slip = tmp_path / f"verify__{lone_deployment.enrolled()}.png", slips.genuine(5)
    file.write_bytes(slip[:5000])
    assert settle(watch) == []
    file.write_bytes(slip)
    assert [reply.outcome for reply in settle(watch)] == ["accepted"]


def test_a_new_scan_under_an_old_name_never_shows_the_old_outcome(lone_deployment, watch, tmp_path):
    file = tmp_path / f"verify__{lone_deployment.enrolled()}.png"
    file.write_bytes(slips.genuine(5))
    settle(watch)
    file.write_bytes(slips.stranger(0))
    assert list(watch.poll()) == []
    assert list(tmp_path.iterdir()) == [file]
    eventually(lambda: list(watch.poll()))
    assert outcome_beside(file)["outcome"] == "rejected"


def test_scans_wait_out_an_absent_broker_and_a_restart_counts_none_twice(
    lone_deployment, watch, tmp_path
):
    subject = lone_deployment.enrolled()
    file = tmp_path / f"verify__{subject}.png"
    file.write_bytes(slips.genuine(5))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = Station(Broker([f"amqp://a:b@127.0.0.1:{closed.getsockname()[1]}"]), timeout=0.2)
        with pytest.raises(Outage):
            settle(FolderWatch(tmp_path, offline, print))
    assert list(tmp_path.iterdir()) == [file]
    settle(watch)
    with lone_deployment.local() as station:
        assert settle(FolderWatch(tmp_path, station, print)) == []
        file.with_name(f"{file.name}.outcome.json").unlink()
        assert settle(FolderWatch(tmp_path, station, print))[0].outcome == "accepted"
    assert len(find_outcomes(lone_deployment.store, ADMIN, subject=subject)) == 6
