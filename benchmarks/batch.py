"""A day's cheques through `verify --manifest`, and how long a kiosk waits meanwhile.

python benchmarks/batch.py corpora/cedar PAGES

PAGES is the folder that tests/corpus/test_pages.py reads. Its unsigned cheques are signed here.
"""

import csv
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import cv2
from choice import unsigned_cheques
from interfaces import command
from stack import ACTOR, private_stack

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.runtime.broker import Broker
from inkgate.station import Station
from inkgate.vocabulary import DEFAULT_REFERENCES, Outcome

KIOSK_PAUSE_SECONDS = 0.5


def write_day(corpus: Path, pages: Path, folder: Path) -> int:
    """Writes an archive, and a manifest with fields and one with none. Returns their length."""
    forms = cycle(unsigned_cheques(pages))
    rows: list[tuple[str, str, str]] = []
    for writer in read_corpus(corpus, Half.HELD_OUT).writers:
        for run in ("field", "whole"):
            (specimens := folder / "archive" / f"{run} {writer.name}").mkdir(parents=True)
            for file in writer.genuine[:DEFAULT_REFERENCES]:
                shutil.copy(file, specimens)
        for file in writer.genuine[DEFAULT_REFERENCES:]:
            (form, field), name = next(forms), f"{len(rows)}.jpg"
            cv2.imwrite(str(folder / name), form.signed(file, field).pixels[..., ::-1])
            rows.append((name, writer.name, ",".join(map(str, field))))
    for run in ("field", "whole"):
        with (folder / f"{run}.csv").open("w", newline="") as manifest:
            lines = csv.writer(manifest)
            lines.writerow(["file", "subject", "transaction", "field"])
            for name, subject, box in rows:
                lines.writerow(
                    [name, f"{run} {subject}", name, box if run == "field" else "0,0,1,1"]
                )
    return len(rows)


def main(corpus: Path, pages: Path) -> None:
    slip = read_corpus(corpus, Half.HELD_OUT).writers[0]
    with tempfile.TemporaryDirectory() as name, private_stack() as stack:
        folder = Path(name)
        count = write_day(corpus, pages, folder)
        command(stack, "import", folder / "archive")
        kiosk = Station(Broker.of(stack.settings), key=stack.store.vault.public_key())

        def kiosk_ms() -> float:
            time.sleep(KIOSK_PAUSE_SECONDS)
            started = time.perf_counter()
            kiosk.verify(f"field {slip.name}", slip.genuine[0].read_bytes())
            return 1000 * (time.perf_counter() - started)

        def send(run: str) -> float:
            started, options = time.perf_counter(), ("--station", folder / f"{run}.json")
            command(stack, "verify", "--manifest", folder / f"{run}.csv", *options)
            return count / (time.perf_counter() - started)

        print(f"A kiosk alone: {median(kiosk_ms() for _ in range(10)):.0f} ms")
        for run in ("field", "whole"):
            command(
                stack, "station", "add", run, "--unattended", "--output", folder / f"{run}.json"
            )
            with ThreadPoolExecutor() as threads:
                rate, waits = threads.submit(send, run), []
                while not rate.done():
                    waits.append(kiosk_ms())
            accepted = find_outcomes(
                stack.store, ACTOR, count, station=run, outcome=Outcome.ACCEPTED
            )
            print(
                f"{run}: {count} cheques, {rate.result():.1f} a second, "
                f"{len(accepted) / count:.0%} accepted; again, {send(run):.0f} a second. "
                f"A kiosk: median {median(waits):.0f} ms, longest {max(waits):.0f}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
