"""How often an altered copy is accepted, a fresh signature flagged, or a spoilt one rejected.

python benchmarks/copies.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import scenes
import typer
from numpy.random import Generator
from scenes.altering import COPIES, MISHAPS

from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.rules.tries import play_visit
from inkgate.runtime.process import tune_process
from inkgate.signature import build_model, default_profile, inspect_file, search
from inkgate.signature.arrays import Grey
from inkgate.signature.decoding import pages_of
from inkgate.signature.images import grey_of, resized
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName

PROFILE = default_profile(MatcherName.STROKES)
LONGEST = 900  # pixels: larger scans are reduced to about 300 dpi, as the scenes expect


class Subject:
    """Five references, and the fingerprints of the signatures that it is told to remember."""

    def __init__(self, references: Sequence[Grey]) -> None:
        inks = [ink for page in references if (ink := inspect_file(_saved(page)).ink)]
        self._model = build_model(PROFILE.matcher, inks)
        self._earlier: list[bytes] = []

    def outcome(self, page: Grey, remember: bool = False) -> str:
        """Of one signature with nobody to sign again, which has the lowest bar at low risk."""
        seen = inspect_file(_saved(page))
        if seen.refusal(PROFILE.slant_limit) or not seen.scan:
            return "refused"
        choice = search(PROFILE.matcher, self._model, seen.scan, self._earlier)
        if choice.comparison.replay:
            return "flagged"
        if remember:
            self._earlier.append(choice.comparison.fingerprint)
        return play_visit([choice.look()], PROFILE.policy().unattended())[0].outcome


def trials(writer: WriterFiles, other: WriterFiles, rng: Generator) -> Iterator[tuple[str, str]]:
    """Yields each kind of probe with its outcome. Copies come after all the writer's signatures."""
    pages = [_page(file) for file in writer.genuine]
    subject, (first, *later) = Subject(pages[:DEFAULT_REFERENCES]), pages[DEFAULT_REFERENCES:]
    for name, spoil in MISHAPS.items():
        yield f"own, {name}", subject.outcome(spoil(first, rng))
    for file in other.genuine[:3]:
        yield "another writer's", subject.outcome(_page(file))
    subject.outcome(scenes.stamp(first, rng), remember=True)
    yield "copy, under another stamp", subject.outcome(scenes.stamp(first, rng))
    for page in later:
        yield "fresh", subject.outcome(page, remember=True)
    for name, alter in COPIES.items():
        for original in pages[1], later[0]:
            found = subject.outcome(alter(original, rng))
            yield from ((f"copy, {name}", found), ("copy, all altered", found))


def main(folders: list[Path], writers: Half = Half.HELD_OUT) -> None:
    tune_process()
    rng, tallies = np.random.default_rng(0), defaultdict[str, Counter[str]](Counter)
    for folder in folders:
        everyone = read_corpus(folder, writers).writers
        for writer, other in zip(everyone, [*everyone[1:], everyone[0]], strict=True):
            for kind, outcome in trials(writer, other, rng):
                tallies[kind][outcome] += 1
                if (kind, outcome) == ("fresh", "flagged"):
                    print(f"a fresh signature of {folder.name} {writer.name} was flagged")
    for kind, tally in sorted(tallies.items()):
        shares = (f"{name} {count / tally.total():.1%}" for name, count in sorted(tally.items()))
        print(f"{kind}: {tally.total()};", ", ".join(shares))


def _page(file: Path) -> Grey:
    page = grey_of(pages_of(file.read_bytes())[0]())
    return resized(page, LONGEST / max(page.shape)) if max(page.shape) > LONGEST else page


def _saved(page: Grey) -> bytes:
    return cv2.imencode(".bmp", page)[1].tobytes()


if __name__ == "__main__":
    typer.run(main)
