"""What it finds, and what it adds to false accepts, that the references search a whole page.

python benchmarks/choice.py corpora/cedar corpora/dutch --pages PAGES

PAGES is the folder that tests/corpus/test_pages.py reads. Its unsigned cheques are signed here.
"""

import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator

from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.trials import visits_from
from inkgate.protocol.fields import parse_field
from inkgate.rules.tries import play_visit
from inkgate.runtime.process import tune_process
from inkgate.signature import Judge, default_profile, inspect_file, prepare
from inkgate.signature.arrays import Grey, Pixels
from inkgate.signature.decoding import pages_of
from inkgate.signature.images import grey_of, in_colour
from inkgate.signature.judging import Examination
from inkgate.signature.scan import WHOLE_PAGE
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Outcome, Rectangle, Risk

PROFILE = default_profile(MatcherName.STROKES)
FOUND = 0.6  # of the union of the reported place and the true one lies in both
CELLS = [Rectangle(x / 3, y / 3, (x + 1) / 3, (y + 1) / 3) for y in range(3) for x in range(3)]


@dataclass(frozen=True)
class Page:
    pixels: Pixels
    place: Rectangle | None = None  # of the signature that was added last

    def signed(self, file: Path, field: Rectangle) -> "Page":
        """In the middle of the field, shrunk if it would not fit."""
        size = np.array(self.pixels.shape[1::-1])
        start, stop = np.reshape(field, (2, 2)) * size
        light = _light_through(file)
        scale = min(1, *(0.85 * (stop - start) / light.shape[::-1]))
        light = np.asarray(
            cv2.resize(light, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        )
        left, top = corner = ((start + stop - light.shape[::-1]) / 2).astype(int)
        pixels = self.pixels.copy()
        under = pixels[top : top + light.shape[0], left : left + light.shape[1]]
        under[:] = under * (light[..., None] / 255)
        return Page(pixels, Rectangle(*corner / size, *(corner + light.shape[::-1]) / size))


def main(
    folders: list[Path],
    pages: Annotated[Path, typer.Option()],
    writers: Half = Half.HELD_OUT,
    each: int = 4,
) -> None:
    tune_process()
    rng, cheques = np.random.default_rng(0), list(unsigned_cheques(pages))
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    times = defaultdict(list)
    for folder in folders:
        everyone = read_corpus(folder, writers).writers
        for writer in everyone:
            first = writer.genuine[:DEFAULT_REFERENCES]
            known = [prepare(inspect_file(file.read_bytes()), PROFILE.matcher) for file in first]
            judge = Judge(known, PROFILE.slant_limit)
            others = [other.genuine[0] for other in everyone if other is not writer]
            for name, made in _cases(writer, others, cheques, each, rng):
                probes = []
                for page in made:
                    file = cv2.imencode(".jpg", page.pixels[..., ::-1])[1].tobytes()
                    began = time.process_time()
                    seen = prepare(inspect_file(file, WHOLE_PAGE), PROFILE.matcher)
                    probes.append(judge.examine(seen))
                    times[name].append(time.process_time() - began)
                tallies[name].update(_events(judge, made, probes))
    for name, tally in tallies.items():
        count = len(times[name])
        shares = ", ".join(f"{event} {n / count:.1%}" for event, n in sorted(tally.items()))
        print(f"{name}: {count} pages, {1000 * fmean(times[name]):.0f} ms each; {shares}")


def _cases(
    writer: WriterFiles,
    others: Sequence[Path],
    cheques: Sequence[tuple[Page, Rectangle]],
    each: int,
    rng: Generator,
) -> Iterator[tuple[str, list[Page]]]:
    blank = Page(np.full((950, 2100, 3), 245, np.uint8))

    def filled(files: Sequence[Path], count: int) -> Page:
        page = blank
        for cell, index in zip(CELLS[:count], rng.permutation(len(files)), strict=False):
            page = page.signed(files[index], cell)
        return page

    hands = {
        "genuine": writer.genuine[DEFAULT_REFERENCES:][:each],
        "forged": writer.forged[:each],
        "stranger": [others[index] for index in rng.permutation(len(others))[:each]],
    }
    for hand, files in hands.items():
        drawn = [(file, *cheques[int(rng.integers(len(cheques)))]) for file in files]
        yield f"{hand}, alone", [blank.signed(file, field) for file, _, field in drawn]
        yield f"{hand}, on a cheque", [page.signed(file, field) for file, page, field in drawn]
        yield f"{hand}, among 8 names", [filled(others, 8).signed(f, CELLS[-1]) for f in files]
    yield "up to 9 forgeries", [filled(writer.forged, 9) for _ in hands["forged"]]


def _events(judge: Judge, pages: Sequence[Page], probes: Sequence[Examination]) -> Iterator[str]:
    policies = judge.tier(PROFILE).policies
    for page, probe, looks in zip(pages, probes, visits_from(probes), strict=True):
        if probe.place and page.place and _overlap(probe.place, page.place) > FOUND:
            yield "found"
        first = probe.finding(policies[Risk.LOW]).outcome
        if first in (Outcome.ACCEPTED, Outcome.REJECTED):
            yield f"{first} at once"
        for risk, policy in policies.items():
            if play_visit(looks, policy)[0].outcome is Outcome.ACCEPTED:
                yield f"visit accepted at {risk} risk"


def _overlap(one: Rectangle, other: Rectangle) -> float:
    (a, b), (c, d) = np.reshape(one, (2, 2)), np.reshape(other, (2, 2))
    shared = np.maximum(0, np.minimum(b, d) - np.maximum(a, c)).prod()
    return float(shared / ((b - a).prod() + (d - c).prod() - shared))


def unsigned_cheques(pages: Path) -> Iterator[tuple[Page, Rectangle]]:
    for case in csv.DictReader((pages / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        if "unsigned" in case["file"] and (field := parse_field(case["field"] or None)):
            yield Page(in_colour(pages_of((pages / case["file"]).read_bytes())[0]())), field


def _light_through(file: Path) -> Grey:
    """The signature on white, cropped to its strokes."""
    grey = grey_of(pages_of(file.read_bytes())[0]())
    light = cv2.convertScaleAbs(grey, alpha=260 / np.median(grey))
    strokes = cv2.medianBlur(light, 3) < 255 - (255 - int(light.min())) / 4
    left, top, width, height = cv2.boundingRect(strokes.view(np.uint8))
    return np.asarray(light[top : top + height, left : left + width])


if __name__ == "__main__":
    typer.run(main)
