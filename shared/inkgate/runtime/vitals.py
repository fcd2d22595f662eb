"""A worker's health and metrics, over HTTP and in its answer to a ping."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from socketserver import TCPServer
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

import psutil
from prometheus_client import Counter, Histogram, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from inkgate.protocol.messages import Pong
from inkgate.vocabulary import Service

_HANDLING = Histogram(
    "inkgate_handling_seconds",
    "Time spent on one message.",
    ["service"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5),
)
_CRASHES = Counter("inkgate_handler_crashes", "Messages whose handler raised.", ["service"])


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Scrapes are not worth a log line each."""


class _Server(ThreadingWSGIServer):
    def server_bind(self) -> None:
        """Binds without asking a name server for this machine's name, as the base class would."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = self.socket.getsockname()[:2]
        self.setup_environ()


class Vitals:
    def __init__(self, service: Service, check_stores: Callable[[], bool]) -> None:
        """`check_stores` raises Outage without the record, and says whether Redis answers."""
        self.connected = self.store_away = False
        self.handling = _HANDLING.labels(service)
        self.crashes = _CRASHES.labels(service)
        self._service = service
        self.check_stores = check_stores
        self._metrics = make_wsgi_app()
        self._port = 0

    def serve(self, host: str, port: int) -> None:
        server = make_server(host, port, self._respond, _Server, _Quiet)
        self._port = server.server_port
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def pong(self) -> Pong:
        return Pong(
            cache_answers=self.check_stores(),
            service=self._service,
            process=f"{socket.gethostname()}:{os.getpid()}",
            metrics_port=self._port,
            cpu_seconds=time.process_time() + _children_cpu_seconds(),
            memory_bytes=psutil.Process().memory_info().rss,
        )

    def _respond(self, request: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        if request["PATH_INFO"] != "/healthz":
            body: Iterable[bytes] = self._metrics(request, start)
            return body
        healthy = self.connected and not self.store_away
        status = "200 OK" if healthy else "503 Service Unavailable"
        start(status, [("Content-Type", "text/plain")])
        return [status.encode()]


def _children_cpu_seconds() -> float:
    """Returns the CPU time of this process's children, which read ingest's files."""
    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return seconds
