"""One station's round trips while another sends as much as it can.

python benchmarks/flooding.py CORPUS [COSTLY_FILE...]
"""

import io
import sys
import time
import uuid
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image
from stack import ACTOR, private_stack

from inkgate.bench.crowd import Crowd
from inkgate.bench.load import Trip, send
from inkgate.bench.run import Latency
from inkgate.evaluation.customers import customers
from inkgate.operations.fleet.stations import add_station
from inkgate.protocol.codec import decode, encode
from inkgate.protocol.messages import Capture, Reply
from inkgate.protocol.topology import CAPTURES, Send, reply_queue
from inkgate.runtime.broker import Broker
from inkgate.vocabulary import Purpose

LEAST_TRIPS = 100


def flood(broker: Broker, file: bytes, count: int) -> Counter[str]:
    """Publishes them all without waiting, and counts what becomes of them."""
    body = encode(Capture(purpose=Purpose.VERIFY, subject="nobody", file=file))
    queue, confirms, outcomes = reply_queue(broker.account, "flood"), list[bool](), Counter[str]()
    with broker.connect() as link:
        link.listen(queue)
        for _ in range(count):
            capture = Send("", body, CAPTURES, uuid.uuid4().hex, queue, broker.account)
            link.publish(capture, confirms.append)
            link.wait(lambda: True, 0)
        link.drain(120)
        while outcomes.total() < sum(confirms) and (delivery := link.receive(60)):
            outcomes[str(decode(delivery.body, Reply).outcome)] += 1
    return outcomes + Counter(refused=confirms.count(False))


def a4_page(slip: bytes, format_: str) -> bytes:
    """Colour at 300 dpi, with a scanner's noise: about 11 MB as a PNG."""
    noise = np.random.default_rng(0).integers(240, 248, (3508, 2480, 3), np.uint8)
    page, file = Image.fromarray(noise), io.BytesIO()
    page.paste(Image.open(io.BytesIO(slip)), (600, 2500))
    page.save(file, format_)
    return file.getvalue()


def main(corpus: Path, costly: list[Path]) -> None:
    with (
        private_stack() as stack,
        Crowd(stack.store, ACTOR, 1) as crowd,
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
    ):
        probes = cycle(crowd.gather(customers(corpus), 10 * LEAST_TRIPS))
        slip = next(probes).file
        print(f"{'Beside':20}{'trips':>6}{'median':>8}{'99th':>8}  The flood's outcomes")
        floods = {"nothing": (slip, 0), "2,500 slips": (slip, 2500)}
        floods["40 A4 pages"] = a4_page(slip, "PNG"), 40
        floods |= {f"3 of {file.name}": (file.read_bytes(), 3) for file in costly}
        for number, (name, (file, count)) in enumerate(floods.items()):
            added = add_station(stack.store, ACTOR, f"flooder-{number}")
            flooding = elsewhere.submit(flood, Broker(added.urls), file, count)
            trips: list[Trip] = []
            while not flooding.done() or len(trips) < (2 if count else LEAST_TRIPS):
                trips += send(crowd.stations, [next(probes)])
                time.sleep(0.02)
            latency = Latency.of(trips)
            figures = f"{len(trips):6}{latency.median_ms:8.0f}{latency.p99_ms:8.0f}"
            print(f"{name:20}{figures}  {dict(flooding.result())}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
