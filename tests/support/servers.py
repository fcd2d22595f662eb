"""Real servers for tests: containers where a Docker engine answers, else private processes.

Both kinds can be frozen, killed and started again, so the same tests run on either.
"""

import getpass
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import docker
import httpx2
import psutil
import psycopg
import pytest
import redis
import yaml
from testcontainers.core.container import DockerContainer

from inkgate.local.child import Child
from inkgate.local.ports import Ports
from inkgate.local.programs import SERVERS, cache_folder, fetch
from inkgate.local.servers import ON_ANY_BROKER, Servers

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
# For long tests that start servers themselves. xdist hands out groups before single tests, so
# that no process is left running these alone at the end.
OWN_SERVERS = pytest.mark.xdist_group("own servers")


def eventually(condition, seconds=60):
    """The condition's first true value. Errors count as not yet, until time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(Exception):
            if value := condition():
                return value
        time.sleep(0.1)
    value = condition()
    assert value, f"still not so after {seconds} s"
    return value


class Process:
    def __init__(self, child):
        self.child = child

    def start(self):
        if not self.child.running:
            self.child.start()

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def kill(self):
        self._signal(signal.SIGKILL)
        self.child.process.wait()

    def rabbitmqctl(self, *arguments):
        program = Path(self.child.command[0]).with_name("rabbitmqctl")
        subprocess.run([program, "-q", *arguments], env=self.child.environment, check=True)

    def _signal(self, number):
        if self.child.running:
            process = psutil.Process(self.child.process.pid)
            for each in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    each.send_signal(number)


class Container:
    def __init__(self, container):
        self._container = container.get_wrapped_container()
        self.start = self._container.start
        self.freeze = self._container.pause
        self.thaw = self._container.unpause

    def kill(self):
        self._container.kill()
        self._container.wait()

    def rabbitmqctl(self, *arguments):
        assert self._container.exec_run(["rabbitmqctl", *arguments]).exit_code == 0


class TestServers:
    """One RabbitMQ, Redis and PostgreSQL, with a fresh space on each for whoever asks."""

    __test__ = False

    def __init__(self, controls, urls):
        self.rabbitmq, self.redis, self.postgres = controls
        self._urls = urls
        self._numbers = count(1)

    def wait(self):
        eventually(lambda: self._manage("GET", "vhosts"))
        eventually(redis.Redis.from_url(self._urls["redis_url"]).ping)
        eventually(self._postgres_answers)

    def stores(self, database, like=None):
        """Settings for an empty cache and a database, which is empty or a copy of that `like`."""
        number = next(self._numbers)
        settings = {"redis_url": f"{self._urls['redis_url']}/{number}"}
        if database == "postgresql":
            template = like.rpartition("/")[2] if like else "template1"
            with psycopg.connect(f"{self._urls['postgres']}/postgres", autocommit=True) as server:
                server.execute(f"CREATE DATABASE test{number} TEMPLATE {template}")
            settings["database_url"] = f"{self._urls['postgres']}/test{number}"
        return settings

    def everything(self, database):
        host = f"test{next(self._numbers)}"
        self._manage("PUT", f"vhosts/{host}")
        everything = {"configure": ".*", "write": ".*", "read": ".*"}
        self._manage("PUT", f"permissions/{host}/inkgate", everything)
        return self.stores(database) | {
            "amqp_url": f"{self._urls['amqp_url']}/{host}",
            "management_url": self._urls["management_url"],
        }

    def _manage(self, method, path, body=None):
        url = f"{self._urls['management_url']}/api/{path}"
        return httpx2.request(
            method, url, json=body, trust_env=False, timeout=30
        ).raise_for_status()

    def _postgres_answers(self):
        # It will not start while the killed server's last processes linger.
        self.postgres.start()
        return psycopg.connect(f"{self._urls['postgres']}/postgres").close() is None


@contextmanager
def started_servers(folder):
    with ExitStack() as cleanup:
        start = _in_containers if _docker_answers() else _as_processes
        servers = TestServers(*start(folder, cleanup))
        servers.wait()
        yield servers


def private_servers(folder):
    return Servers(fetch(SERVERS, cache_folder(), print), folder / "servers", folder / "logs")


def run(children, cleanup):
    for child in children:
        # Their data is thrown away, and RabbitMQ takes seconds to stop in good order.
        cleanup.callback(child.kill)
        child.start()
    return [Process(child) for child in children]


def private_postgres(log, port, cleanup, password="test", options=(), files=()):
    """PostgreSQL will not run as root, and another user cannot read root's folders."""
    user = "nobody" if os.geteuid() == 0 else None
    cache = Path(tempfile.gettempdir()) / f"inkgate-tests-{getpass.getuser()}"
    programs = fetch(("postgresql=18",), cache if user else cache_folder(), print)
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    (folder / "password").write_text(password)
    for file in files:
        shutil.copy(file, folder)
    if user:
        for path in [folder, *folder.iterdir()]:
            shutil.chown(path, user)
    options_for_user = {"user": user, "cwd": folder, "check": True, "capture_output": True}
    initialise = ["-U", "inkgate", "--pwfile", folder / "password", "-A", "scram-sha-256"]
    subprocess.run(
        [programs / "bin/initdb", folder / "data", *initialise, "-E", "UTF8", "--no-sync"],
        **options_for_user,
    )
    # The official image makes a database named after its user.
    subprocess.run(
        [programs / "bin/postgres", "--single", "-D", folder / "data", "postgres"],
        input=b"CREATE DATABASE inkgate",
        **options_for_user,
    )
    command = [programs / "bin/postgres", "-D", folder / "data", "-p", str(port), "-k", ""]
    # Tests kill the server and never the machine, so what Linux has buffered is as good as synced.
    command += ["-c", "fsync=off"]
    own = [option.replace("/secrets", str(folder)) for option in options]
    child = Child("postgres", [*command, "-h", "127.0.0.1", *own], log, user=user)
    # SIGTERM would make it wait for every client to leave.
    cleanup.callback(Process(child).kill)
    child.start()
    return Process(child)


def private_standby(primary, url, log, port, cleanup):
    program, _, data, *_ = primary.child.command
    user, copy = primary.child.user, data.with_name("standby")
    copying = [program.with_name("pg_basebackup"), "-d", url, "-D", copy, "-R", "-N", "-c", "fast"]
    subprocess.run(copying, user=user, cwd=data.parent, check=True, capture_output=True)
    command = [program, "-D", copy, "-p", str(port), "-k", "", "-h", "127.0.0.1"]
    standby = Process(Child("standby", command, log, user=user))
    cleanup.callback(standby.kill)
    standby.start()
    return standby


def _docker_answers():
    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


def _as_processes(folder, cleanup):
    servers = private_servers(folder)
    broker, cache = servers.rabbitmq(), servers.redis()
    cache.child.command += ["--databases", "1000"]
    _, *controls = run([servers.epmd(), broker.child, cache.child], cleanup)
    port = servers.ports.claim("postgres")
    controls.append(private_postgres(folder / "logs/postgres.log", port, cleanup))
    postgres = f"postgresql://inkgate:test@127.0.0.1:{port}"
    return controls, {**broker.settings, **cache.settings, "postgres": postgres}


def _in_containers(folder, cleanup):
    # Fixed ports, since Docker would choose others when a killed container starts again.
    ports = {
        inner: Ports(folder / "ports.json").claim(str(inner)) for inner in (5672, 15672, 6379, 5432)
    }

    def container(service, *published):
        made = DockerContainer(COMPOSE["services"][service]["image"])
        for inner in published:
            # `with_bind_ports` takes no address, and would open the port on every interface.
            made.ports[str(inner)] = ("127.0.0.1", ports[inner])
        return made

    broker = container("rabbitmq", 5672, 15672).with_envs(
        RABBITMQ_DEFAULT_USER="inkgate",
        RABBITMQ_DEFAULT_PASS="test",
    )
    (folder / "rabbitmq.conf").write_text(ON_ANY_BROKER)
    (folder / "rabbitmq.conf").chmod(0o644)
    broker.with_volume_mapping(folder / "rabbitmq.conf", "/etc/rabbitmq/conf.d/20-inkgate.conf")
    cache = container("redis", 6379).with_command(["--databases", "1000", "--save", ""])
    database = container("postgres", 5432).with_envs(
        POSTGRES_USER="inkgate", POSTGRES_PASSWORD="test"
    )
    controls = [Container(cleanup.enter_context(each)) for each in (broker, cache, database)]
    return controls, {
        "amqp_url": f"amqp://inkgate:test@127.0.0.1:{ports[5672]}",
        "management_url": f"http://inkgate:test@127.0.0.1:{ports[15672]}",
        "redis_url": f"redis://127.0.0.1:{ports[6379]}",
        "postgres": f"postgresql://inkgate:test@127.0.0.1:{ports[5432]}",
    }
