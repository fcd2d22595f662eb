"""Three passes: one capture in flight, full load, and half of that load."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import quantiles
from typing import Self

from pydantic import BaseModel

from inkgate.bench.checking import wrong_outcomes
from inkgate.bench.crowd import Crowd
from inkgate.bench.load import Trip, send
from inkgate.evaluation.customers import customers
from inkgate.operations.actor import Actor
from inkgate.operations.upkeep.status import ping_workers
from inkgate.protocol.messages import Pong
from inkgate.runtime.broker import Broker
from inkgate.runtime.process import tune_process
from inkgate.store.work import Store

# More than any queue has replicas on one deployment's worth of machines.
_PING_ROUNDS = 64
_OWN = "load generator"


class Latency(BaseModel):
    median_ms: float
    p95_ms: float
    p99_ms: float

    @classmethod
    def of(cls, trips: Sequence[Trip]) -> Self:
        cuts = quantiles([1000 * trip.seconds for trip in trips], n=100, method="inclusive")
        return cls(median_ms=cuts[49], p95_ms=cuts[94], p99_ms=cuts[98])


class LoadReport(BaseModel):
    signatures: str
    stations: int
    verifications_per_second: float
    latency: dict[str, Latency]
    cpu_ms: dict[str, float]
    memory_mb: dict[str, float]
    outcomes: dict[str, int]
    wrong: list[str]

    def as_text(self) -> str:
        rate = f"{self.verifications_per_second:.0f} verifications a second"
        lines = [f"{rate}, from {self.stations} stations ({self.signatures}).", ""]
        lines.append(f"{'Round trip, ms':18}{'median':>8}{'95th':>8}{'99th':>8}")
        for name, latency in self.latency.items():
            figures = "".join(f"{ms:8.1f}" for ms in latency.model_dump().values())
            lines.append(f"{name.replace('_', ' '):18}{figures}")
        lines += ["", f"{'At full load':18}{'CPU ms each':>12}{'MB':>6}"]
        for stage, cpu in self.cpu_ms.items():
            memory = f"{self.memory_mb[stage]:6.0f}" if stage in self.memory_mb else ""
            lines.append(f"{stage:18}{cpu:12.2f}{memory}")
        lines += ["", ", ".join(f"{count} {name}" for name, count in self.outcomes.items())]
        lines.append(f"{len(self.wrong)} of {sum(self.outcomes.values())} outcomes were wrong.")
        return "\n".join(lines + self.wrong[:10])


def run_bench(
    store: Store,
    actor: Actor,
    corpus: Path | None,
    captures: int,
    stations: int,
    say: Callable[[str], None],
    others: Callable[[], Mapping[str, float]] = dict,
) -> LoadReport:
    """Runs the three passes. `others` gives any more processes' CPU seconds so far, by name."""
    tune_process()
    few, some = captures // 5, captures // 2
    with Crowd(store, actor, stations) as crowd:
        say("Enrolling.")
        probes = crowd.gather(customers(corpus), captures + few + some)
        say("One capture in flight.")
        alone = send(crowd.stations[:1], probes[:few])

        say("Full load.")
        # Answering pings is charged to the workers too, so no more are sent than will reach all.
        replicas = Counter(pong.service for pong in _workers(store, _PING_ROUNDS).values())
        rounds = 2 * max(replicas.values(), default=1)
        before = _workers(store, rounds)
        started, used = time.perf_counter(), {_OWN: time.process_time(), **others()}
        full = send(crowd.stations, probes[few : few + captures])
        rate = captures / (time.perf_counter() - started)
        now_used = {_OWN: time.process_time(), **others()}
        cpu = defaultdict(float, {name: now_used[name] - used[name] for name in used})
        after = _workers(store, rounds)
        for process in after.keys() & before.keys():
            cpu[after[process].service] += after[process].cpu_seconds - before[process].cpu_seconds

        say("Half load.")
        half = send(crowd.stations, probes[few + captures :], rate / 2)
        say("Checking every outcome, and cleaning up.")
        passes = {"one_in_flight": alone, "half_load": half, "full_load": full}
        trips = alone + full + half
        return LoadReport(
            signatures=corpus.name if corpus else "synthetic",
            stations=stations,
            verifications_per_second=rate,
            latency={name: Latency.of(each) for name, each in passes.items()},
            cpu_ms={stage: 1000 * seconds / captures for stage, seconds in sorted(cpu.items())},
            memory_mb={pong.service: pong.memory_bytes / 1e6 for pong in after.values()},
            outcomes=Counter(str(trip.reply.outcome) for trip in trips),
            wrong=list(wrong_outcomes(store, trips)),
        )


def _workers(store: Store, rounds: int) -> dict[str, Pong]:
    pongs = ping_workers(Broker.of(store.settings), 10, rounds)
    return {pong.process: pong for pong in pongs}
