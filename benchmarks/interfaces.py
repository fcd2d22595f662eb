"""One verification through each way in, and an enrolment.

python benchmarks/interfaces.py CORPUS
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import median

import httpx
from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import Probe
from inkgate.evaluation.customers import customers
from inkgate.operations.enrolments import open_enrolment
from inkgate.operations.tokens import add_token
from inkgate.station.watch import FolderWatch
from inkgate.vocabulary import Scope

INKGATE = [sys.executable, "-m", "inkgate.cli"]


def report(name: str, action: Callable[[Probe], object], probes: Sequence[Probe]) -> None:
    laps = []
    for probe in probes:
        started = time.perf_counter()
        action(probe)
        laps.append(1000 * (time.perf_counter() - started))
    print(f"{name}: {median(laps):.0f} ms")


def main(corpus: Path) -> None:
    with private_stack() as stack, Crowd(stack.store, ACTOR, 1) as crowd:
        store, (station,), (name,) = stack.store, crowd.stations, crowd.names
        probes = crowd.gather(customers(corpus), 250)
        token = add_token(store, ACTOR, name, [Scope.CAPTURES], name)
        api = httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        folder = stack.settings.data_dir / "scans"
        folder.mkdir()
        watched = FolderWatch(folder, station, print).forever()
        environment = os.environ | {"INKGATE_DATA_DIR": str(stack.settings.data_dir)}
        people = customers(corpus)

        def by_http(probe: Probe) -> None:
            query = {"purpose": "verify", "subject": probe.subject}
            url = f"{stack.settings.console_url}/api/v1/captures"
            api.post(url, params=query, content=probe.file).raise_for_status()

        def by_folder(probe: Probe) -> None:
            (folder / f"verify__{probe.subject}.jpg").write_bytes(probe.file)
            next(watched)

        def command(probe: Probe, *words: str) -> None:
            subprocess.run(
                [*INKGATE, *words], input=probe.file, env=environment, capture_output=True
            )

        def enrol(probe: Probe) -> None:
            open_enrolment(store, ACTOR, probe.subject, name, replace=True)
            for file in islice(next(people).genuine, 5):
                station.enrol(probe.subject, file)

        report("client", lambda probe: station.verify(probe.subject, probe.file), probes[:100])
        report("HTTP API", by_http, probes[100:200])
        report("watched folder", by_folder, probes[200:210])
        report(
            "inkgate verify",
            lambda each: command(each, "verify", each.subject, "-"),
            probes[210:220],
        )
        report("inkgate --help", lambda each: command(each, "--help"), probes[:10])
        report("enrolment of five", enrol, probes[:10])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
