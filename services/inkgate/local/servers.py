"""RabbitMQ and Redis as children of this process, on loopback, with no root."""

import os
import resource
from dataclasses import dataclass
from pathlib import Path

from inkgate.local.accounts import ADMIN_ACCOUNT, SERVICES_ACCOUNT, Passwords
from inkgate.local.child import Child
from inkgate.local.ports import Ports
from inkgate.protocol.topology import MAX_MESSAGE_BYTES, WRITE_AHEAD_LOG_BYTES
from inkgate.runtime.files import private_folder, write_private

# A file for each station. RabbitMQ keeps the soft limit, often 1,024, unless it is told otherwise.
_OPEN_FILES = 65536
# deploy/rabbitmq.conf and docker-compose.yml have the same, with their reasons.
ON_ANY_BROKER = f"""
max_message_size = {MAX_MESSAGE_BYTES}
quorum_queue.commands_soft_limit = 2
raft.wal_max_size_bytes = {WRITE_AHEAD_LOG_BYTES}
message_interceptors.incoming.set_header_timestamp.overwrite = true
"""
ERLANG_ARGUMENTS = "-rabbit credit_flow_default_credit {2,1}"
# It shares its cores with the workers, and handing messages between threads costs it a fifth more.
_ONE_SCHEDULER = "+S 1:1"
_ON_ANY_PRIVATE_NODE = """
distribution.listener.interface = 127.0.0.1
log.file = false
log.console = true
log.console.use_colors = off
"""
# Erlang would ask a name server about this machine's own name. A private node needs only one.
_NO_NAME_SERVER = """
{lookup, [file]}.
{host, {127,0,0,1}, ["localhost"]}.
"""


@dataclass(frozen=True)
class Server:
    child: Child
    settings: dict[str, str]


class Servers:
    """Makes each server's files and command. Starting it is the caller's part."""

    def __init__(self, programs: Path, folder: Path, logs: Path) -> None:
        self._programs = programs
        self._folder = private_folder(folder)
        self._logs = private_folder(logs)
        self._passwords = Passwords.kept_in(folder)
        self.ports = Ports(folder / "ports.json")
        self._epmd_port = str(self.ports.claim("epmd"))

    def epmd(self) -> Child:
        """Returns Erlang's name service. Left to itself, RabbitMQ would start one for good."""
        command = ["-port", self._epmd_port, "-address", "127.0.0.1"]
        return Child("epmd", [self._programs / "bin/epmd", *command], self._logs / "epmd.log")

    def rabbitmq(self, node: str = "rabbitmq", more_configuration: str = "") -> Server:
        amqp, management = self.ports.claim(node), self.ports.claim(f"{node} management")
        definitions = self._folder / "definitions.json"
        write_private(definitions, self._passwords.broker_definitions())
        configuration = f"""
listeners.tcp.1 = 127.0.0.1:{amqp}
management.tcp.ip = 127.0.0.1
management.tcp.port = {management}
management.disable_stats = true
management_agent.disable_metrics_collector = true
definitions.import_backend = local_filesystem
definitions.local.path = {definitions}
{ON_ANY_BROKER}
{more_configuration}"""
        services = f"{SERVICES_ACCOUNT}:{self._passwords.broker}"
        admin = f"{ADMIN_ACCOUNT}:{self._passwords.broker_admin}"
        settings = {
            "amqp_url": f"amqp://{services}@127.0.0.1:{amqp}",
            "management_url": f"http://{admin}@127.0.0.1:{management}",
        }
        return Server(self.configured_rabbitmq(node, configuration), settings)

    def configured_rabbitmq(self, node: str, configuration: str) -> Child:
        folder = private_folder(self._folder / node)
        write_private(folder / "rabbitmq.conf", configuration + _ON_ANY_PRIVATE_NODE)
        write_private(folder / "plugins", "[rabbitmq_management].\n")
        write_private(folder / "inetrc", _NO_NAME_SERVER)
        _, allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
        open_files = _OPEN_FILES if allowed == resource.RLIM_INFINITY else min(allowed, _OPEN_FILES)
        environment = {
            "PATH": f"{self._programs / 'bin'}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            "HOME": str(self._folder),  # for the Erlang cookie
            "ERL_CRASH_DUMP_SECONDS": "0",  # a dump would hold captures
            "ERL_INETRC": str(folder / "inetrc"),
            "ERL_EPMD_PORT": self._epmd_port,
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": f"{node}@localhost",
            "RABBITMQ_DIST_PORT": str(self.ports.claim(f"{node} distribution")),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_MAX_OPEN_FILES": str(open_files),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"{ERLANG_ARGUMENTS} {_ONE_SCHEDULER}",
            "RABBITMQ_LOG_BASE": str(folder),
            "RUNNING_UNDER_SYSTEMD": "true",  # the script then execs, so signals reach the server
        }
        script = self._programs / "lib/rabbitmq/sbin/rabbitmq-server"
        return Child(node, [script], self._logs / f"{node}.log", environment)

    def redis(self) -> Server:
        port = self.ports.claim("redis")
        configuration = f"""
bind 127.0.0.1
port {port}
requirepass {self._passwords.redis}
save ""
maxmemory 512mb
maxmemory-policy allkeys-lru
"""
        url = f"redis://:{self._passwords.redis}@127.0.0.1:{port}"
        return Server(self.configured_redis(configuration), {"redis_url": url})

    def configured_redis(self, configuration: str) -> Child:
        folder = private_folder(self._folder / "redis")
        write_private(folder / "redis.conf", configuration)
        command = [self._programs / "bin/redis-server", folder / "redis.conf", "--dir", folder]
        return Child("redis", [*map(str, command)], self._logs / "redis.log")
