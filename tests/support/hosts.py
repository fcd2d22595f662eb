"""A bank's own systems: a receiver of webhooks, and a client of the API."""

import base64
import io
import os
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import standardwebhooks
from fastapi.testclient import TestClient
from pydantic import SecretStr

from inkgate.console.app import create_app
from inkgate.monitor.webhook import Webhook
from inkgate.operations.access.tokens import add_token
from inkgate.runtime.settings import Settings
from inkgate.vocabulary import Outcome, Scope
from support import slips
from support.counter import ADMIN, NEVER_SURE
from support.deployment import inkgate


class Receiver:
    """It takes only what the specification's own library finds rightly signed."""

    def __init__(self, refusals):
        self.secret = f"whsec_{base64.b64encode(os.urandom(32)).decode()}"
        self.refusals, self.url = refusals, None
        self.refusal, self.headers = 500, {}
        self.ids, self.taken = [], []

    @property
    def webhook(self):
        """A new one each time, which knows of no pause."""
        return self.webhook_with()

    def webhook_with(self, **settings):
        return Webhook(SecretStr(self.url), Settings(webhook_secret=self.secret, **settings))

    def hear(self, body, headers):
        message = standardwebhooks.Webhook(self.secret).verify(body, dict(headers))
        self.ids.append(headers["webhook-id"])
        if len(self.ids) <= self.refusals:
            return self.refusal
        self.taken.append(message)
        return 204

    def events(self, transaction):
        found = [each for each in self.taken if each["data"]["transaction"] == transaction]
        found.sort(key=lambda each: (each["timestamp"], each["type"]))
        return [(each["type"], each["data"]["final_outcome"]) for each in found]


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # with the usual five, some of 16 posts at once are reset


@contextmanager
def receiving(refusals=0, tls=None):
    receiver = Receiver(refusals)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            self.send_response(receiver.hear(body, self.headers))
            for header in receiver.headers.items():
                self.send_header(*header)
            self.end_headers()

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        receiver.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        try:
            yield receiver
        finally:
            server.shutdown()


def host_of(counter, *scopes, sites=()):
    """The API in this process."""
    scopes = scopes or set(Scope) - {Scope.CAPTURES}
    token = add_token(counter.store, ADMIN, slips.new_name("host"), scopes, sites=sites)
    return TestClient(
        create_app(counter.store, counter.profile),
        base_url="http://testserver/api/v1",
        headers={"Authorization": f"Bearer {token}"},
    )


def refer(counter, subject, first=100, **options):
    counter.use_policy(NEVER_SURE)
    while counter.verify(subject, slips.genuine(first), **options).outcome is not Outcome.REFERRED:
        first += 1
    return f"/reviews/{counter.latest().id}"


def by(reviewer, **more):
    return {"reviewer": reviewer, "note": f"says {reviewer}", **more}


def refusal(response):
    return response.status_code, response.json()["reason"]


def command(counter, *arguments):
    """The command line, on the counter's stores."""
    settings = counter.store.settings
    urls = {"database_url": settings.database_url, "redis_url": settings.redis_url}
    given = {name: url.get_secret_value() for name, url in urls.items() if url}
    return inkgate(settings.data_dir, *arguments, **given)


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as written:
        for name, content in files.items():
            written.writestr(name, content)
    return archive.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
