"""The console served from this process, over a counter's store and with no broker."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from inkgate.console.app import create_app
from inkgate.operations.access.operators import begin_login
from inkgate.runtime.profile import load_profile
from inkgate.store.tables import Role
from support.servers import eventually


@contextmanager
def served(store):
    """Gives its address."""
    app = create_app(store, load_profile(store.settings))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def login_of(store, name, *sites):
    """A cookie's value, without the cost of a password. With no site, an administrator's."""
    with store.write() as work:
        return begin_login(work, name, Role.OPERATOR if sites else Role.ADMINISTRATOR, list(sites))
