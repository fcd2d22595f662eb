"""docker-compose.yml's own commands, variables and configuration, run without Docker.

Only what a container would supply is changed: paths, host names and ports.
"""

import json
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from inkgate.errors import Outage
from inkgate.local.certificates import Authority
from inkgate.local.child import Child
from inkgate.local.programs import cache_folder, fetch
from inkgate.protocol.topology import MAX_MESSAGE_BYTES
from inkgate.runtime.broker import Broker
from inkgate.runtime.settings import Settings
from inkgate.station import Station
from inkgate.store.work import Store, outages
from inkgate.vocabulary import Service
from support import slips
from support.deployment import INKGATE, environment
from support.servers import COMPOSE, ROOT, eventually, private_postgres, private_servers, run

SERVICES = COMPOSE["services"]


def test_compose_accepts_the_file():
    programs = fetch(("docker-compose",), cache_folder(), print)
    compose = next(file for file in programs.rglob("docker-compose") if file.is_file())
    subprocess.run([compose, "config", "--quiet"], cwd=ROOT, check=True)


def test_images_are_pinned_and_only_two_ports_are_open():
    assert all(re.search(r":\d+\.\d+", service["image"]) for service in SERVICES.values())
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports == ["5671:5671", "127.0.0.1:8470:8470"]
    assert f"max_message_size = {MAX_MESSAGE_BYTES}" in (ROOT / "deploy/rabbitmq.conf").read_text()


class Containers:
    def __init__(self, folder):
        self.folder, self.secrets = folder, folder / "secrets"
        self.private = private_servers(folder)
        self.ports = {
            port: str(self.private.ports.claim(port))
            for port in ("5671", "15671", "6379", "5432", *Service)
        }

    def local(self, text):
        text = re.sub(r"@(rabbitmq|redis|postgres):", "@localhost:", text)
        return re.sub(r"(?<=[: ])(15671|5671|6379|5432)\b", lambda port: self.ports[port[0]], text)

    def configuration(self, server):
        text = self.local((ROOT / f"deploy/{server}.conf").read_text())
        return text.replace("/secrets", str(self.secrets / server))

    def environment(self, name):
        """Each container has its own /data, holding the volumes that the file mounts there."""
        data = self.folder / name
        data.mkdir(exist_ok=True)
        for volume, place, *_ in (each.split(":") for each in SERVICES[name]["volumes"]):
            if not (link := data / place.removeprefix("/data/")).exists():
                link.symlink_to(self.secrets / volume.removesuffix("-secrets"))
        given = SERVICES[name]["environment"] | {"INKGATE_HOST": "127.0.0.1"}
        port = self.ports.get(name, self.ports["console"])
        own = {
            key: value.replace("/data", str(data))
            .replace("console:", "127.0.0.1:")
            .replace("8470", port)
            for key, value in given.items()
        }
        return environment(data, console_port=self.ports["console"]) | own

    def administer(self, *arguments):
        return subprocess.run(
            [*INKGATE, *map(str, arguments)], env=self.environment("setup"), capture_output=True
        )

    def healthy(self, name):
        *_, check = SERVICES[name]["healthcheck"]["test"]
        command = [sys.executable, "-c", check.replace("8470", self.ports[name])]
        return subprocess.run(command, capture_output=True, env={}).returncode == 0

    def start(self, cleanup):
        command = [
            each.replace("/secrets", str(self.secrets)) for each in SERVICES["secrets"]["command"]
        ]
        subprocess.run(
            [*INKGATE, *(re.sub(r"\$\{\w+:-(.*)\}", r"\1", each) for each in command)], check=True
        )
        for file in self.secrets.glob("*/inkgate_*_url"):
            file.write_text(self.local(file.read_text()))

        loopback = "ssl.default = 127.0.0.1:"
        broker = (
            self.configuration("rabbitmq").replace("ssl.default = ", loopback)
            + "management.ssl.ip = 127.0.0.1"
        )
        cache = self.configuration("redis") + "bind 127.0.0.1\n"
        servers = [
            self.private.configured_rabbitmq("rabbitmq", broker),
            self.private.configured_redis(cache),
        ]
        run([self.private.epmd(), *servers], cleanup)
        own = self.secrets / "postgres"
        private_postgres(
            self.folder / "logs/postgres.log",
            self.ports["5432"],
            cleanup,
            password=(own / "password").read_text(),
            options=SERVICES["postgres"]["command"][1:],
            files=own.glob("server.*"),
        )
        eventually(lambda: self.administer(*SERVICES["setup"]["command"]).returncode == 0, 120)
        logs = self.folder / "logs"
        children = [
            Child(
                name,
                [*INKGATE, *SERVICES[name]["command"]],
                logs / f"{name}.log",
                self.environment(name),
            )
            for name in Service
        ]
        run(children, cleanup)


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    with ExitStack() as cleanup:
        started = Containers(tmp_path_factory.mktemp("compose"))
        started.start(cleanup)
        for name in Service:
            eventually(lambda name=name: started.healthy(name))
        yield started


def test_every_service_is_healthy_and_a_station_verifies_over_tls(containers, tmp_path):
    assert containers.administer("status").returncode == 0
    for number in range(3):
        (tmp_path / f"{number}.png").write_bytes(slips.genuine(number))
    assert containers.administer("enrol", "s", *tmp_path.glob("*.png")).returncode == 0
    (tmp_path / "till").write_bytes(
        containers.administer("station", "add", "till", "--output", "-").stdout
    )
    assert "amqps://" in (tmp_path / "till").read_text()
    with Station.load(tmp_path / "till") as station:
        assert station.verify("s", slips.genuine(5)).outcome == "accepted"


def test_no_log_holds_a_secret_and_no_worker_the_brokers_administrator(containers):
    logs = "".join(log.read_text() for log in (containers.folder / "logs").iterdir())
    passwords = json.loads((containers.secrets / "admin/passwords.json").read_text())
    first_login = (containers.folder / "console/first-login").read_text().split()[-1]
    assert not [secret for secret in [*passwords.values(), first_login] if secret in logs]
    assert Settings(data_dir=containers.folder / "verifier").management_url is None


def test_no_server_is_trusted_under_another_authority(containers, tmp_path):
    Authority(tmp_path)
    store = Store(Settings(data_dir=containers.folder / "verifier", ca_file=tmp_path / "ca.pem"))
    for connect in (Broker.of(store.settings).connect, store.cache.check, store.engine.connect):
        with pytest.raises(Outage, match="certificate verify failed"), outages():
            connect()
