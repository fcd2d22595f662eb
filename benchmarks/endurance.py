"""Each worker's memory over 50,000 verifications.

python benchmarks/endurance.py CORPUS
"""

import sys
from collections import Counter
from pathlib import Path

from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import send
from inkgate.evaluation.signers import signers
from inkgate.operations.status import ping_workers
from inkgate.runtime.broker import Broker

ROUNDS, CAPTURES = 10, 5000


def main(corpus: Path) -> None:
    outcomes: Counter[str] = Counter()
    with private_stack() as stack, Crowd(stack.store, ACTOR, 8) as crowd:
        for _ in range(ROUNDS):
            trips = send(crowd.stations, crowd.gather(signers(corpus), CAPTURES))
            outcomes.update(str(trip.reply.outcome) for trip in trips)
            pongs = sorted(
                ping_workers(Broker.of(stack.settings), 10), key=lambda pong: pong.service
            )
            sizes = (f"{pong.service} {pong.memory_bytes / 1e6:.0f} MB" for pong in pongs)
            print(f"after {outcomes.total()}: {', '.join(sizes)}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
