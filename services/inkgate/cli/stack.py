"""Commands that run the stack, or ask after it."""

import os
import signal
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli import context
from inkgate.cli.output import AsJson, report, stderr
from inkgate.vocabulary import Service

if TYPE_CHECKING:
    from inkgate.local.stack import Stack

Corpus = Annotated[
    Path | None, typer.Argument(help="Real signatures to use, in place of synthetic ones.")
]


def up(
    replicas: Annotated[int, typer.Option(min=1, help="Processes for each worker.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Run the whole stack in the foreground, with private RabbitMQ and Redis."""
    with _stack(replicas) as stack:
        url = stack.settings.console_url
        text = f"Ready. The console is at {url} and logs are in {stack.logs}. Ctrl-C stops it."
        report({"ready": True, "console_url": url, "logs": stack.logs}, text, as_json)
        _supervise(stack)


def demo(corpus: Corpus = None, as_json: AsJson = False) -> None:
    """Start a stack, and show an enrolment, a recapture, an acceptance and a refusal."""
    import sys

    from inkgate.cli.demo import Demo
    from inkgate.local.running import is_up

    _find_room_for_demo()
    story = Demo(corpus, as_json)
    if is_up(context.settings().data_dir):
        story.tell()
        story.say(f"\nIt is all there to explore in the console: {context.settings().console_url}")
        return
    with _stack(1) as stack:
        story.tell()
        url = stack.settings.console_url
        if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
            story.say(
                f"\nIt is all there to explore in the console: {url}\nCtrl-C stops the stack."
            )
            _supervise(stack)
        story.say(f"\nTo explore all this in the console, run `inkgate up` and open {url}")


def serve(name: Service) -> None:
    """Run one service, against the servers that the settings name."""
    from inkgate.cli.wiring import run_service

    run_service(name, context.settings())


def status(as_json: AsJson = False) -> None:
    """Ask every service. Exit 0 only if all of them answer."""
    from inkgate.errors import Outage
    from inkgate.operations.upkeep.status import console_answers, console_url, ping_workers
    from inkgate.runtime.broker import Broker
    from inkgate.runtime.settings import NO_STACK

    settings = context.settings()
    try:
        pongs = ping_workers(Broker.of(settings), seconds=5)
    except Outage as outage:
        if as_json:
            report({"ok": False, "console_url": None, "detail": str(outage)}, "", as_json)
        if outage.reason or NO_STACK in str(outage):
            raise
        raise Outage(f"{outage} {NO_STACK}") from None
    url = console_url(settings)
    answering = {pong.service: f"metrics on port {pong.metrics_port}" for pong in pongs}
    if console_answers(settings):
        answering[Service.CONSOLE] = url
    lines = [
        f"{service:16} {'up    ' + answering[service] if service in answering else 'DOWN'}"
        for service in Service
    ]
    cache = all(pong.cache_answers for pong in pongs)
    if not cache:
        lines.append(f"{'redis':16} DOWN  verdicts go on without it")
    fields = {
        "ok": len(answering) == len(Service) and cache,
        "cache": cache,
        "services": {service: service in answering for service in Service},
        "metrics_ports": {pong.service: pong.metrics_port for pong in pongs},
        "console_url": url,
    }
    report(fields, "\n".join(lines), as_json)
    raise typer.Exit(0 if fields["ok"] else 1)


def bench(
    corpus: Corpus = None,
    captures: Annotated[int, typer.Option(min=20, help="How many, at full load.")] = 1000,
    stations: Annotated[int, typer.Option(min=1, max=256, help="How many send at once.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Size a deployment: load the running stack, check every outcome, and clean up."""
    from inkgate.bench.run import run_bench

    context.connected_station(None).close()
    _exit_on_signals()
    result = run_bench(context.store(), context.actor(), corpus, captures, stations, stderr.print)
    report(result.model_dump(), result.as_text(), as_json)
    raise typer.Exit(1 if result.wrong else 0)


def _find_room_for_demo() -> None:
    """Makes a temporary data folder, if none is named and the home is not writable."""
    from inkgate.runtime.files import is_writable

    if not os.environ.get("INKGATE_DATA_DIR") and not is_writable(context.settings().data_dir):
        os.environ["INKGATE_DATA_DIR"] = folder = tempfile.mkdtemp(prefix="inkgate-demo-")
        stderr.print(f"Your home is not writable, so this demo has INKGATE_DATA_DIR={folder}")


def _stack(replicas: int) -> "Stack":
    from inkgate.local.stack import Stack
    from inkgate.operations.access.operators import FIRST_ADMINISTRATOR

    def show(password: str) -> None:
        login = f"Console login: {FIRST_ADMINISTRATOR}, password {password}"
        stderr.print(f"{login} (shown only this once)", style="bold")

    _exit_on_signals()
    return Stack(stderr.print, replicas, show)


def _exit_on_signals() -> None:
    stops = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

    def leave(*_: object) -> None:
        # A second signal must not cut the clean-up short.
        for stop in stops:
            signal.signal(stop, signal.SIG_IGN)
        raise SystemExit(0)

    for stop in stops:
        signal.signal(stop, leave)


def _supervise(stack: "Stack") -> None:
    while True:
        time.sleep(1)
        stack.revive()
