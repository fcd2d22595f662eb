"""The few calls of the Docker Engine API that the tests make, answered by private processes.

It shows that the containers' path through testcontainers runs, and that its ports, passwords and
commands lead to working servers. It says nothing of the images.
"""

import json
import re
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from support.servers import Process, private_postgres, private_servers


class Engine:
    def __init__(self, folder, cleanup):
        self.folder, self.cleanup = folder, cleanup
        self.private = private_servers(folder)
        self.created, self.processes = {}, {}

    def answer(self, method, path, body):
        path = re.sub(r"^/v[\d.]+", "", path).partition("?")[0]
        match method, *path.split("/")[1:]:
            case "GET", "_ping":
                return "OK"
            case "GET", "version":
                return {"ApiVersion": "1.47"}
            case "GET", "images", image, "json":
                return {"Id": image}
            case "POST", "containers", "create":
                name = body["Image"].partition(":")[0]
                self.created[name] = body
                return {"Id": name}
            case "GET", "containers", name, "json":
                return {"Id": name}
            case "POST", "containers", name, "start" if name not in self.processes:
                self.processes[name] = self._run(name, self.created[name])
            case "POST", "containers", name, "start" | "pause" | "unpause" | "kill" as action:
                own_name = {"pause": "freeze", "unpause": "thaw"}.get(action, action)
                getattr(self.processes[name], own_name)()
            case "POST", "containers", name, "wait":
                return {"StatusCode": self.processes[name].child.process.wait()}
            case "DELETE", "containers", name:
                self.processes.pop(name).kill()
            case _:
                raise NotImplementedError(f"{method} {path}")
        return {}

    def _run(self, name, made):
        variables = dict(each.split("=", 1) for each in made.get("Env") or [])
        bindings = made["HostConfig"]["PortBindings"].items()
        at = {inner: f"{outer['HostIp']}:{outer['HostPort']}" for inner, (outer,) in bindings}
        assert all(address.startswith("127.0.0.1:") for address in at.values())
        port = {int(inner.partition("/")[0]): at[inner].partition(":")[2] for inner in at}
        if name == "postgres":
            log = self.folder / "logs/postgres.log"
            return private_postgres(log, port[5432], self.cleanup, variables["POSTGRES_PASSWORD"])
        if name == "redis":
            child = self.private.configured_redis(f"bind 127.0.0.1\nport {port[6379]}\n")
            child.command += made["Cmd"]
        else:
            self._start(self.private.epmd())
            (mounted,) = made["HostConfig"]["Binds"]
            child = self.private.configured_rabbitmq(
                name,
                f"{Path(mounted.partition(':')[0]).read_text()}"
                f"listeners.tcp.1 = {at['5672/tcp']}\n"
                f"management.tcp.ip = 127.0.0.1\nmanagement.tcp.port = {port[15672]}\n"
                f"default_user = {variables['RABBITMQ_DEFAULT_USER']}\n"
                f"default_pass = {variables['RABBITMQ_DEFAULT_PASS']}\n",
            )
        return self._start(child)

    def _start(self, child):
        child.start()
        self.cleanup.callback(child.kill)
        return Process(child)


@contextmanager
def docker_stand_in(folder):
    """Gives its address, for DOCKER_HOST, and the engine."""

    class Calls(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = engine.answer(self.command, self.path, body and json.loads(body))
            self.send_response(200)
            self.end_headers()
            self.wfile.write((answer if answer == "OK" else json.dumps(answer)).encode())

        do_GET = do_POST = do_DELETE = respond

    # One thread answers every call, since a child ends with the thread that started it.
    with ExitStack() as cleanup, HTTPServer(("127.0.0.1", 0), Calls) as server:
        engine = Engine(folder, cleanup)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cleanup.callback(server.shutdown)
        yield f"tcp://127.0.0.1:{server.server_port}", engine
