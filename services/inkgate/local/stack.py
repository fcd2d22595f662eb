"""The whole product as children of one process."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from pydantic import SecretStr

from inkgate.errors import Outage, Refusal
from inkgate.local import running
from inkgate.local.child import Child, stop
from inkgate.local.ports import Ports
from inkgate.local.programs import fetch_servers
from inkgate.local.servers import Servers
from inkgate.operations.access.operators import first_administrator
from inkgate.operations.fleet.broker_accounts import limit_reply_queues
from inkgate.operations.upkeep.setup import declare_queues
from inkgate.operations.upkeep.status import console_answers, console_url, ping_workers
from inkgate.protocol.topology import QUEUES
from inkgate.runtime.broker import Broker
from inkgate.runtime.files import private_folder, write_private
from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
from inkgate.store.vault import WrongKey
from inkgate.store.work import outages
from inkgate.vocabulary import Service

_START_SECONDS = 120
# What other commands need in order to find this stack.
_ADDRESSES = ("amqp_url", "management_url", "redis_url", "database_url", "ca_file", "key_file")


class Stack:
    """Runs private servers for whichever of RabbitMQ and Redis has no URL."""

    def __init__(
        self,
        say: Callable[[str], None],
        replicas: int = 1,
        on_first_password: Callable[[str], None] = print,
        **settings: Any,
    ) -> None:
        self.children: dict[str, Child] = {}
        self._say = say
        self._replicas = replicas
        self._on_first_password = on_first_password
        self._overrides = settings
        self._cleanup = ExitStack()
        self.settings = Settings(**settings)
        self.logs = self.settings.data_dir / "logs"
        self._run = self.settings.data_dir / "run"

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wait_until_ready(self) -> None:
        self._wait_for(self._check_services)

    def revive(self) -> None:
        for child in self.children.values():
            child.trim_log()
            if not child.running:
                cause = child.cause_of_end()
                self._say(f"{child.name} ended, and is being restarted: {cause} ({child.log})")
                child.start()

    def _start(self) -> None:
        self._cleanup.enter_context(running.claim(private_folder(self.settings.data_dir)))
        self._lock = self._cleanup.enter_context(running.claim_for_children(self.settings.data_dir))
        # A stack that was killed leaves its addresses, which must not pass for the user's own.
        shutil.rmtree(self._run, ignore_errors=True)
        self._cleanup.callback(shutil.rmtree, private_folder(self._run), ignore_errors=True)
        self._publish({})
        given = {name: getattr(self.settings, name) for name in _ADDRESSES}
        self._publish({name: value for name, value in given.items() if value})

        private_folder(self.logs)
        self._start_servers()
        # The record is made while the broker boots.
        self.store = prepare_store(self.settings)
        self._cleanup.callback(self.store.engine.dispose)
        self._wait_for(self.store.check)
        self._wait_for(self._check_cache)
        self._wait_for(lambda: declare_queues(Broker.of(self.settings)))
        if self.settings.management_url:
            self._wait_for(lambda: limit_reply_queues(self.settings))

        self._say("Starting the workers and the console.")
        self._start_services()
        self.wait_until_ready()

    def _start_servers(self) -> None:
        if self.settings.amqp_url and self.settings.redis_url:
            return
        programs = fetch_servers(self.settings.data_dir, self._say)
        servers = Servers(programs, self.settings.data_dir / "servers", self.logs)
        wanted = [] if self.settings.redis_url else [servers.redis()]
        if not self.settings.amqp_url:
            self._launch([servers.epmd()])
            wanted.append(servers.rabbitmq())
        self._say(f"Starting {' and '.join(server.child.name for server in wanted)}.")
        for server in wanted:
            self._launch([server.child])
            self._publish(server.settings)

    def _start_services(self) -> None:
        if password := first_administrator(self.store):
            self._on_first_password(password)
        if "console_port" not in self.settings.model_fields_set:
            ports = Ports(self.settings.data_dir / "console-port.json")
            self._publish({"console_port": ports.claim("console", self.settings.console_port)})
        self._publish({"console_url": console_url(self.settings)})
        environment = os.environ | {
            f"INKGATE_{name.upper()}": str(value)
            for name, value in {**self._overrides, "data_dir": self.settings.data_dir}.items()
        }
        # The workers share a machine, so each takes a free port, which `status` shows.
        environment["INKGATE_METRICS_PORT"] = "0"
        children = []
        for service in Service:
            command = [sys.executable, "-m", "inkgate.cli", "serve", service]
            for replica in range(self._replicas if service in QUEUES else 1):
                name = f"{service}-{replica + 1}" if replica else str(service)
                children.append(Child(name, command, self.logs / f"{name}.log", environment))
        self._launch(children)

    def _launch(self, children: list[Child]) -> None:
        """Starts children. They will stop together, and before those that were launched earlier."""
        self._cleanup.callback(stop, children)
        for child in children:
            self.children[child.name] = child
            child.inherits = [self._lock.fileno()]
            child.start()

    def _publish(self, settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            write_private(self._run / f"inkgate_{name}", _as_text(value))
        self.settings = Settings(**self._overrides)

    def _check_cache(self) -> None:
        with outages():
            self.store.cache.check()

    def _check_services(self) -> None:
        pongs = ping_workers(Broker.of(self.settings), 1, self._replicas)
        # The address that browsers use may be a proxy's, which need not be up yet.
        direct = self.settings.model_copy(update={"console_url": None})
        if len(pongs) < len(QUEUES) * self._replicas or not console_answers(direct):
            raise Outage(f"Not every service answers. Their logs are in {self.logs}.")

    def _wait_for(self, step: Callable[[], object]) -> None:
        started = time.monotonic()
        told = False
        while True:
            for child in self.children.values():
                if not child.running:
                    cause = child.cause_of_end()
                    raise Refusal(f"{child.name} did not start: {cause} ({child.log})")
            try:
                step()
                return
            except WrongKey:
                raise
            except Outage as outage:
                waited = time.monotonic() - started
                if waited > _START_SECONDS:
                    raise
                if waited > 15 and not told:
                    self._say(f"Still waiting. {outage}")
                    told = True
                time.sleep(0.2)


def _as_text(setting: object) -> str:
    if isinstance(setting, SecretStr):
        return setting.get_secret_value()
    return str(setting.absolute() if isinstance(setting, Path) else setting)
