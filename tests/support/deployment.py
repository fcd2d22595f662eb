"""A running stack, and the ways that users reach it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2

from inkgate.local.ports import Ports
from inkgate.local.stack import Stack
from inkgate.operations.access.tokens import add_token
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet.stations import StationSettings, add_station
from inkgate.runtime.broker import Broker
from inkgate.station import Outcome, Station
from support import slips
from support.counter import ADMIN
from support.servers import ROOT, Process

INKGATE = [sys.executable, "-m", "inkgate.cli"]


def environment(data_dir, **settings):
    own = {name: value for name, value in os.environ.items() if not name.startswith("INKGATE_")}
    given = {"data_dir": data_dir, **settings}
    return own | {f"INKGATE_{name.upper()}": str(value) for name, value in given.items()}


def inkgate(data_dir, *arguments, stdin=b"", **settings):
    return subprocess.run(
        [*INKGATE, *map(str, arguments)],
        env=environment(data_dir, **settings),
        input=stdin,
        capture_output=True,
        timeout=240,
    )


def json_lines(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


class Deployment:
    def __init__(self, stack):
        self.stack = stack
        self.store = stack.store
        self.settings = stack.settings
        self.broker = Broker.of(stack.settings)

    def command(self, *arguments, **options):
        return inkgate(self.settings.data_dir, *arguments, **options)

    def local(self, timeout=60):
        return Station(self.broker, timeout, key=self.store.vault.public_key())

    def new_station(self, name=None, **settings):
        """The station's own view of the broker."""
        file = add_station(
            self.store, ADMIN, name or slips.new_name("till"), StationSettings(**settings)
        )
        return Broker(file.urls, file.ca)

    def enrolled(self, subject=None, writer=0):
        subject = subject or slips.new_name()
        open_enrolment(self.store, ADMIN, subject, "local")
        with self.local() as station:
            replies = [station.enrol(subject, slips.genuine(n, writer)) for n in range(5)]
        assert replies[-1].outcome is Outcome.ENROLLED
        return subject

    def api(self, *scopes, station=None):
        headers = {}
        if scopes:
            token = add_token(self.store, ADMIN, slips.new_name("token"), scopes, station)
            headers["Authorization"] = f"Bearer {token}"
        base = f"{self.settings.console_url}/api/v1"
        return httpx2.Client(base_url=base, headers=headers, trust_env=False, timeout=60)

    def processes(self, service):
        children = self.stack.children
        return [Process(children[name]) for name in children if name.startswith(service)]

    @contextmanager
    def without(self, service):
        for process in self.processes(service):
            process.kill()
        try:
            yield
        finally:
            self.stack.revive()
            self.stack.wait_until_ready()

    @contextmanager
    def sabotaged(self, fault, *services):
        """Runs those services with a fault from support.sabotage, and then as they should be."""
        children = [process.child for name in services for process in self.processes(name)]
        originals = [(child.command, child.environment) for child in children]
        for child in children:
            child.kill()
            child.command = [sys.executable, "-m", "support.sabotage", fault, *child.command[-2:]]
            child.environment = child.environment | {"PYTHONPATH": str(ROOT / "tests")}
            child.start()
        try:
            yield
        finally:
            for child, original in zip(children, originals, strict=True):
                child.kill()
                child.command, child.environment = original
                child.start()
            self.stack.wait_until_ready()

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.stack.logs.glob("*.log")))


@contextmanager
def deployed(folder, replicas=1, **settings):
    port = Ports(folder / "ports.json").claim("console")
    data_dir = folder / "data"
    with Stack(
        print, replicas, lambda _: None, data_dir=data_dir, console_port=port, **settings
    ) as stack:
        yield Deployment(stack)
