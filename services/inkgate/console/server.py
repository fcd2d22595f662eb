"""Runs the console, with the monitor beside it."""

import sys

import structlog
import uvicorn

from inkgate.console.app import create_app
from inkgate.monitor.schedule import Monitor
from inkgate.operations.access.operators import FIRST_ADMINISTRATOR, first_administrator
from inkgate.runtime.files import write_private
from inkgate.signature import Profile
from inkgate.store.work import Store


def serve_console(store: Store, profile: Profile) -> None:
    settings = store.settings
    if password := first_administrator(store):
        _hand_over(store, password)
    Monitor(store).start()
    structlog.get_logger().info("listening", host=settings.host, port=settings.console_port)
    uvicorn.run(
        create_app(store, profile),
        host=settings.host,
        port=settings.console_port,
        log_config=None,
        # URLs hold subject ids, which must not outlive an erasure in a log.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )


def _hand_over(store: Store, password: str) -> None:
    login = f"Console login: {FIRST_ADMINISTRATOR}, password {password}\n"
    if sys.stdout.isatty():
        print(login, flush=True)
        return
    # Output that is not a terminal is a log.
    file = store.settings.data_dir / "first-login"
    write_private(file, login)
    structlog.get_logger().warning("first_login_written", read_and_delete=str(file))
