"""Each worker's memory over 50,000 verifications.

python benchmarks/endurance.py CORPUS
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from crowded import clone_subject
from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import send
from inkgate.evaluation.customers import customers
from inkgate.operations.status import ping_workers
from inkgate.runtime.broker import Broker

ROUNDS, CAPTURES = 50, 1000


def main(corpus: Path) -> None:
    outcomes: Counter[str] = Counter()
    with private_stack() as stack, Crowd(stack.store, ACTOR, 16) as crowd:
        probes = crowd.gather(customers(corpus), CAPTURES)
        originals = sorted({probe.subject for probe in probes})
        for turn in range(ROUNDS):
            # Fresh subjects each round, to whom these files are not replays.
            clones = {}
            for number, original in enumerate(originals, turn * len(originals)):
                clone_subject(stack.store, original, range(number, number + 1))
                clones[original] = f"customer-{number:06}"
            fresh = [replace(probe, subject=clones[probe.subject]) for probe in probes]
            outcomes.update(str(trip.reply.outcome) for trip in send(crowd.stations, fresh))
            pongs = ping_workers(Broker.of(stack.settings), 10)
            sizes = sorted(f"{pong.service} {pong.memory_bytes / 1e6:.0f} MB" for pong in pongs)
            print(f"after {outcomes.total()}: {', '.join(sizes)}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
