"""A private stack against the baseline network and against an empty chain of its own queues.

python benchmarks/stack.py CORPUS [CAPTURES]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from baseline import passes_per_second
from empty_chain import empty_workers
from engine import Stopwatch, time_usual_files

from inkgate.bench.load import Probe, send
from inkgate.bench.run import Latency, run_bench
from inkgate.evaluation.corpus import read_corpus
from inkgate.local.child import stop
from inkgate.local.stack import Stack
from inkgate.operations.actor import Actor
from inkgate.protocol.topology import QUEUES
from inkgate.runtime.broker import Broker
from inkgate.runtime.process import tune_process
from inkgate.station import Station

ACTOR = Actor.administrator("benchmark")
CORES = 2


@contextmanager
def private_stack() -> Iterator[Stack]:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with Stack(lambda _: None, on_first_password=lambda _: None, data_dir=folder) as stack:
            print(f"first start: {time.perf_counter() - started:.1f} s")
            yield stack


def main(corpus: Path, captures: int) -> None:
    tune_process()
    writers, watch = read_corpus(corpus).writers, Stopwatch()
    time_usual_files(watch, writers[:10])
    baseline = passes_per_second(CORES)
    with private_stack() as stack:
        result = run_bench(stack.store, ACTOR, corpus, captures, 16, lambda _: None)
        stop(stack.children[service] for service in QUEUES)
        broker, vault = Broker.of(stack.settings), stack.store.vault
        probes = [Probe("nobody", file.read_bytes()) for each in writers for file in each.genuine]
        with empty_workers(broker, vault), Station(broker, key=vault.public_key()) as station:
            empty = Latency.of(send([station], probes[:500])).median_ms
    print(result.as_text(), end="\n\n")
    rate, alone = result.verifications_per_second, result.latency["one_in_flight"].median_ms
    print(f"baseline: {baseline:.0f} passes a second; the stack does {rate / baseline:.2f} of that")
    print(f"engine {watch['genuine']:.1f} ms, empty chain {empty:.1f} ms")
    print(f"median round trip: {alone / (watch['genuine'] + 2 * empty):.2f} of engine + 2 x chain")
    print(f"99th percentile at half load: {result.latency['half_load'].p99_ms / alone:.1f} medians")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 2000)
