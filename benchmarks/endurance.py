"""Each process's memory over a long run. It counts a share of the pages that others use too (PSS).

python benchmarks/endurance.py CORPUS [VERIFICATIONS]
"""

import sys
from pathlib import Path

import psutil
from stack import ACTOR, STATIONS, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import send
from inkgate.evaluation.customers import customers
from inkgate.local.stack import Stack


def megabytes(stack: Stack) -> dict[str, float]:
    """With its children, which for scanner-ingest are the processes that read files."""
    children = stack.children.items()
    roots = {name: psutil.Process(child.process.pid) for name, child in children if child.process}
    return {
        name: sum(each.memory_full_info().pss for each in (root, *root.children(True))) / 1e6
        for name, root in roots.items()
        if name != "epmd"
    }


def main(corpus: Path, count: int) -> None:
    with private_stack() as stack, Crowd(stack.store, ACTOR, STATIONS) as crowd:
        probes, few = crowd.gather(customers(corpus), count), count // 5
        send(crowd.stations, probes[:few])
        early = megabytes(stack)
        send(crowd.stations, probes[few:])
        print(f"{'MB, after':18}{few:8}{count:8}")
        for name, late in megabytes(stack).items():
            print(f"{name:18}{early[name]:8.0f}{late:8.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5000)
