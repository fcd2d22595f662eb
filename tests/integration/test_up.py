"""The command line from the outside, with `up` running its own private servers."""

import json
import os
import resource
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from inkgate.local.stack import Stack
from inkgate.signature.profile import default_profile
from inkgate.vocabulary import MatcherName
from support import slips
from support.deployment import INKGATE, environment, inkgate, json_lines
from support.programs import program
from support.servers import OWN_SERVERS, eventually, private_servers, run

ALLOWED_FILES = resource.getrlimit(resource.RLIMIT_NOFILE)[1]


@contextmanager
def up(data_dir):
    process = subprocess.Popen(
        [*INKGATE, "up", "--json"],
        env=environment(data_dir),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, ALLOWED_FILES)),
    )
    try:
        assert json.loads(process.stdout.readline() or process.stderr.read())["ready"]
        yield process
    finally:
        process.terminate()
        process.wait(60)


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def all_ended(processes):
    return not any(
        each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes
    )


def write(folder, slips_):
    files = [folder / slips.new_name("scan") for _ in slips_]
    for file, slip in zip(files, slips_, strict=True):
        file.write_bytes(slip)
    return files


@OWN_SERVERS
def test_up_serves_commands_heals_stops_cleanly_and_keeps_its_data(tmp_path):
    data = tmp_path / "my data"
    with up(data) as first:
        assert (
            inkgate(
                data, "enrol", "s", *write(tmp_path, [*map(slips.genuine, range(5))])
            ).returncode
            == 0
        )
        assert b"already" in inkgate(data, "up").stderr
        assert data.stat().st_mode & 0o077 == 0
        children = descendants(first)
        passwords = json.loads((data / "servers/passwords.json").read_text()).values()
        assert not [
            each for each in children for secret in passwords if secret in str(each.cmdline())
        ]
        listening = [c for each in children for c in each.net_connections() if c.status == "LISTEN"]
        assert {connection.laddr.ip for connection in listening} - {"::1"} == {"127.0.0.1"}
        broker = next(each for each in children if each.name() == "beam.smp")
        assert broker.rlimit(psutil.RLIMIT_NOFILE)[0] == min(ALLOWED_FILES, 65536)

        next(each for each in children if each.cmdline()[-1] == "verifier").kill()
        assert inkgate(data, "verify", "s", "-", stdin=slips.BLANK).returncode == 12
        assert inkgate(data, "verify", "s", "-", stdin=slips.stranger(0)).returncode == 10
        status = inkgate(data, "status", "--json")
        assert (status.returncode, json_lines(status)[0]["console_url"][:17]) == (
            0,
            "http://127.0.0.1:",
        )
        children = descendants(first)
        first.terminate()
        assert first.wait(60) == 0
        assert b"password" in first.stderr.read()
    eventually(lambda: all_ended(children), 5)
    assert b"inkgate up" in inkgate(data, "verify", "s", "-").stderr
    assert inkgate(data, "setup").returncode == 0

    with up(data) as second:
        assert inkgate(data, "verify", "s", "-", stdin=slips.genuine(5)).returncode == 0
        assert [alert["reason"] for alert in json_lines(inkgate(data, "alerts", "--json"))] == [
            "blank"
        ]
        children = descendants(second)
        second.send_signal(signal.SIGKILL)
        eventually(lambda: all_ended(children))
        assert b"password" not in second.stderr.read()
    assert b"inkgate up" in inkgate(data, "status").stderr
    assert inkgate(data, "setup").returncode == 0


@OWN_SERVERS
def test_up_does_not_wait_for_the_proxy_that_browsers_use(tmp_path):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        url = f"https://127.0.0.1:{proxy.getsockname()[1]}"
        with Stack(print, on_first_password=print, data_dir=tmp_path, console_url=url) as stack:
            assert stack.settings.console_url == url


@OWN_SERVERS
def test_a_server_that_will_not_start_is_given_its_cause(tmp_path, monkeypatch):
    private = private_servers(tmp_path)
    broker, cache = private.rabbitmq(more_configuration="max_message_size = much"), private.redis()
    port = int(cache.settings["redis_url"].rpartition(":")[2])
    with ExitStack() as cleanup, socket.create_server(("127.0.0.1", port)):
        run([private.epmd(), broker.child, cache.child], cleanup)
        eventually(lambda: not broker.child.running and not cache.child.running)
    assert "max_message_size" in broker.child.cause_of_end()
    assert "in use" in cache.child.cause_of_end()
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert "is full" in broker.child.cause_of_end()


@pytest.mark.parametrize(
    "command", [["status"], ["alerts"], ["verify", "s", "-"], ["enrol", "s", "a"]]
)
def test_with_no_stack_a_command_says_how_to_start_one(tmp_path, command):
    finished = inkgate(tmp_path, *command)
    assert (finished.returncode, b"inkgate up" in finished.stderr) == (1, True)
    assert b"Traceback" not in finished.stderr


def test_a_profile_for_another_matcher_stops_a_service_and_names_the_fix(tmp_path):
    (tmp_path / "profile").write_text(default_profile(MatcherName.GRID).model_dump_json())
    finished = inkgate(tmp_path, "serve", "verifier", profile=tmp_path / "profile")
    assert (finished.returncode, b"INKGATE_MATCHER=grid" in finished.stderr) == (1, True)


def test_enrol_ends_with_the_enrolments_outcome(lone_deployment, tmp_path):
    def enrol(subject, *scans):
        finished = lone_deployment.command("enrol", subject, *write(tmp_path, scans), "--json")
        return finished.returncode, [
            line["reason"] or line["outcome"] for line in json_lines(finished)
        ]

    good, subject = [slips.genuine(number) for number in range(3)], slips.new_name()
    assert enrol(subject, *good[:2], b"") == (
        13,
        ["sample_taken"] * 2 + ["unreadable", "too_few_samples"],
    )
    assert enrol(subject, slips.BLANK, *good) == (0, ["blank", *["sample_taken"] * 3, "enrolled"])
    assert enrol(subject, *good) == (13, ["already_enrolled"])
    assert enrol("x" * 129, *good) == (13, ["bad_subject"])
    assert enrol(slips.new_name(), *map(slips.marker_pen, range(3)))[1][-1] == "enrolled"
    (listed,) = json_lines(lone_deployment.command("subjects", subject, "--json"))
    assert (listed["subject"], listed["low_assurance"]) == (subject, True)


def test_help_and_verify_import_neither_the_engine_nor_the_web_stack(lone_deployment):
    for arguments in (["--help"], ["verify", "s", "-"]):
        finished = subprocess.run(
            [INKGATE[0], "-X", "importtime", *INKGATE[1:], *arguments],
            env=environment(lone_deployment.settings.data_dir),
            input=slips.BLANK,
            capture_output=True,
        )
        imported = {line.split()[-1] for line in finished.stderr.decode().splitlines()}
        assert finished.stdout
        assert imported & {"typer", "cv2", "numpy", "PIL", "fastapi", "sqlalchemy"} == {"typer"}


def test_alerts_can_be_followed(lone_deployment):
    command = [*INKGATE, "alerts", "--follow", "--json"]
    env = environment(lone_deployment.settings.data_dir)
    with (
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as follower,
        lone_deployment.local() as station,
    ):
        station.acting_for = lone_deployment.new_station().account
        own = (
            alert
            for alert in map(json.loads, follower.stdout)
            if alert["station"] == station.acting_for
        )
        try:
            for count in (1, 2):
                station.verify(slips.new_name(), slips.BLANK)
                assert next(own)["count"] == count
        finally:
            follower.terminate()


def test_bench_checks_every_outcome_and_leaves_no_subjects(lone_deployment):
    finished = lone_deployment.command("bench", "--captures", 20, "--stations", 2, "--json")
    (result,) = json_lines(finished)
    assert (sum(result["outcomes"].values()), result["wrong"]) == (34, [])
    assert result["cpu_ms"]["verifier"] > 0
    assert lone_deployment.command("subjects", "bench", "--json").stdout == b""


def test_scanimage_can_be_piped_in(lone_deployment, tmp_path):
    # Only the test backend is loaded, so SANE looks for no real or network scanner.
    (tmp_path / "dll.conf").write_text("test\n")
    picture = ["--test-picture", "Solid white", "--resolution", "300", "--mode", "Color"]
    scan = subprocess.check_output(
        [program("scanimage", package="sane-utils"), "-d", "test", "--format=pnm", *picture],
        env={**os.environ, "SANE_CONFIG_DIR": str(tmp_path)},
    )
    finished = lone_deployment.command("verify", slips.new_name(), "-", "--json", stdin=scan)
    assert json_lines(finished)[0]["reason"] == "blank"
