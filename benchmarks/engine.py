"""CPU time from a file's bytes to a verdict, against the baseline network, on one thread.

python benchmarks/engine.py corpora/cedar [--large corpora/utsig] [--pages PAGES]

PAGES is the folder of docs/testing.md. Its signed cheques are timed with their field and without.
"""

import csv
import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from statistics import fmean
from typing import Self, TypeVar

import numpy as np
import scenes
import typer
from baseline import forward_pass
from PIL import Image

from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.protocol.fields import parse_field
from inkgate.rules.finding import Finding
from inkgate.rules.tries import play_visit
from inkgate.runtime.process import tune_process
from inkgate.signature import (
    Ink,
    build_template,
    compare,
    fingerprint_of,
    inspect_file,
    read_scan,
    search,
)
from inkgate.signature.cleaning.pen_finder import find_pen
from inkgate.signature.cleaning.view import View
from inkgate.signature.decoding import pages_of
from inkgate.signature.gate.assessment import assess
from inkgate.signature.profile import default_profile
from inkgate.signature.strokes import Strokes
from inkgate.vocabulary import DEFAULT_REFERENCES, MAX_REFERENCES, MatcherName, Rectangle

Result = TypeVar("Result")

EARLIER_PROBES = 200
PROFILE = default_profile(MatcherName.STROKES)


class Stopwatch:
    def __init__(self) -> None:
        self._laps: defaultdict[str, list[float]] = defaultdict(list)

    def time(self, name: str, action: Callable[[], Result]) -> Result:
        started = time.process_time()
        result = action()
        self._laps[name].append(1000 * (time.process_time() - started))
        return result

    def __getitem__(self, name: str) -> float:
        return fmean(self._laps[name])


@dataclass(frozen=True)
class Subject:
    model: bytes
    references: int
    earlier: Sequence[bytes] = ()

    @classmethod
    def of(cls, references: Sequence[Ink], earlier: Sequence[bytes] = ()) -> Self:
        return cls(build_template(PROFILE.matcher, references).model, len(references), earlier)

    def verify(self, file: bytes, field: Rectangle | None = None) -> Finding:
        """All that the engine does for a capture, in the three workers that it passes."""
        seen = inspect_file(file, field)
        if refusal := seen.refusal(PROFILE.slant_limit):
            return refusal
        assert seen.scan
        choice = search(PROFILE.matcher, self.model, seen.scan, self.earlier)
        look = choice.look()
        return play_visit([look], PROFILE.policy(self.references))[0]


def inks(files: Iterable[Path]) -> Iterator[Ink]:
    return (ink for file in files if (ink := inspect_file(file.read_bytes()).ink))


def time_slips(watch: Stopwatch, writers: Sequence[WriterFiles], earlier: list[bytes]) -> None:
    """Takes turns with the baseline, so that both meet the same machine."""
    baseline = forward_pass()
    for writer, other in zip(writers, [*writers[1:], writers[0]], strict=True):
        unread = iter(writer.genuine)
        references = list(islice(inks(unread), MAX_REFERENCES))
        returning = watch.time("a template of 15", partial(Subject.of, references, earlier))
        new, probes = Subject.of(references[:DEFAULT_REFERENCES]), list(unread)
        for name, subject, files in (
            ("a genuine probe", returning, probes),
            ("a skilled forgery", returning, writer.forged[: len(probes)]),
            ("another writer's signature", returning, other.genuine[: len(probes)]),
            ("a genuine probe of a new customer", new, probes),
        ):
            for file in files:
                watch.time(name, partial(subject.verify, file.read_bytes()))
            baseline()  # its first pass would pay for the caches that ours has filled
            for _ in range(3):
                watch.time("the baseline", baseline)
        for file in probes:
            time_steps(watch, returning, file.read_bytes())


def time_steps(watch: Stopwatch, subject: Subject, file: bytes) -> None:
    scan = watch.time("reading", partial(read_scan, file))
    watch.time("the gate", partial(assess, scan))
    if scan.ink:
        matching = partial(compare, PROFILE.matcher, subject.model, scan.ink)
        watch.time("with history", partial(matching, subject.earlier))
        watch.time("without history", matching)
        watch.time("tracing", partial(Strokes.of, scan.ink))
    page = watch.time("decoding", partial(decode, file))
    watch.time("the pen finder", partial(find_pen, View.of(page).darkness))


def decode(file: bytes) -> np.ndarray:
    return pages_of(file)[0]()


Case = tuple[str, Subject, bytes, Rectangle | None]


def large_scans(corpus: Path, earlier: list[bytes]) -> Iterator[Case]:
    for writer in read_corpus(corpus, Half.HELD_OUT).writers[:12]:
        subject = _with_fifteen(writer.genuine[:DEFAULT_REFERENCES], earlier)
        for file in writer.genuine[-4:]:
            yield f"a scan from {corpus.name}", subject, file.read_bytes(), None


def cheques(pages: Path, earlier: list[bytes]) -> Iterator[Case]:
    for row in csv.DictReader((pages / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        if row["file"].startswith("cheques/") and row["field"] and row["outcome"] == "accepted":
            subject = _with_fifteen(sorted((pages / row["references"]).iterdir()), earlier)
            file = (pages / row["file"]).read_bytes()
            for _ in range(4):
                yield "a cheque with its field", subject, file, parse_field(row["field"])
                yield "a cheque with no field", subject, file, None


def a4_pages(writers: Sequence[WriterFiles], earlier: list[bytes]) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for writer in writers[:4]:
        subject = _with_fifteen(writer.genuine[:-1], earlier)
        signed = np.asarray(Image.open(writer.genuine[-1]).convert("L"))
        whole = Image.fromarray(scenes.whole_page(signed, rng))
        for dpi, kind in product((300, 600), ("JPEG", "PNG")):
            page = np.asarray(whole.resize((whole.width * dpi // 300, whole.height * dpi // 300)))
            grainy, file = page + rng.integers(-2, 3, page.shape, np.int16), io.BytesIO()
            Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(file, kind)
            yield f"A4 at {dpi} dpi, {kind}", subject, file.getvalue(), None


def _with_fifteen(files: Sequence[Path], earlier: list[bytes]) -> Subject:
    """With fewer files some are repeated, which costs the same."""
    return Subject.of(list(islice(cycle(inks(files)), MAX_REFERENCES)), earlier)


def main(corpus: Path, large: Path | None = None, pages: Path | None = None) -> None:
    tune_process()
    watch, writers = Stopwatch(), read_corpus(corpus, Half.HELD_OUT).writers
    others = (
        file for writer in read_corpus(corpus, Half.TUNING).writers for file in writer.genuine
    )
    earlier = [fingerprint_of(ink) for ink in islice(inks(others), EARLIER_PROBES)]
    time_slips(watch, writers, earlier)

    for name in (
        *("the baseline", "a genuine probe", "a skilled forgery", "another writer's signature"),
        *("a genuine probe of a new customer", "a template of 15"),
    ):
        print(f"{name}: {watch[name]:.1f} ms, {watch[name] / watch['the baseline']:.2f} passes")
    steps = {
        "decoding": watch["decoding"],
        "the pen finder": watch["the pen finder"],
        "other cleaning": watch["reading"] - watch["decoding"] - watch["the pen finder"],
        "the gate": watch["the gate"],
        "tracing": watch["tracing"],
        "matching": watch["without history"] - watch["tracing"],
        "earlier probes": watch["with history"] - watch["without history"],
    }
    print("of a genuine probe, in ms:", ", ".join(f"{name} {ms:.1f}" for name, ms in steps.items()))

    for cases in (
        large_scans(large, earlier) if large else (),
        cheques(pages, earlier) if pages else (),
        a4_pages(writers, earlier),
    ):
        names = {}
        for name, subject, file, field in cases:
            names[name] = watch.time(name, partial(subject.verify, file, field))
            watch.time(f"decoding {name}", partial(decode, file))
        for name in names:
            decoding = watch[f"decoding {name}"]
            probes = (watch[name] - decoding) / watch["a genuine probe"]
            print(
                f"{name}: {watch[name]:.0f} ms: {decoding:.0f} to decode, and {probes:.1f} probes"
            )


if __name__ == "__main__":
    typer.run(main)
