"""The figures in docs/scans.md: what the gate refuses, and what clutter costs.

python benchmarks/cleaning.py corpora/cedar corpora/dutch
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import scenes
import typer

from inkgate.evaluation.corpus import Corpus, WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.parallel import in_parallel, quietly
from inkgate.evaluation.rates import ErrorCurve, error_curve
from inkgate.runtime.process import tune_process
from inkgate.signature.decoding import pages_of
from inkgate.signature.images import grey_of
from inkgate.signature.judging import Judge, inspect_file, prepare
from inkgate.signature.tuning import SLANT_LIMIT
from inkgate.vocabulary import MatcherName

REFERENCES = 5


class Figure(StrEnum):
    GATE = "gate"
    CLUTTER = "clutter"


@dataclass(frozen=True)
class Trial:
    genuine: bool
    refused: bool
    score: float


def main(
    folders: list[Path],
    figure: Annotated[list[Figure] | None, typer.Option(help="Default: all.")] = None,
    scene: Annotated[list[str] | None, typer.Option(help="For clutter. Default: all.")] = None,
    writers: Half = Half.HELD_OUT,
) -> None:
    tune_process()
    reports: dict[Figure, Callable[[Corpus], Iterator[str]]] = {
        Figure.GATE: gate,
        Figure.CLUTTER: partial(clutter, names=scene or list(scenes.CLUTTER)),
    }
    for folder in folders:
        corpus = read_corpus(folder, writers)
        for name in figure or Figure:
            for line in reports[name](corpus):
                print(f"{corpus.name} {name}: {line}", flush=True)


def gate(corpus: Corpus) -> Iterator[str]:
    writers = [
        [inspect_file(file.read_bytes()).refusal(SLANT_LIMIT) for file in writer.genuine]
        for writer in corpus.writers
    ]
    reasons = Counter(str(refusal.reason) for files in writers for refusal in files if refusal)
    refused, total = reasons.total(), sum(map(len, writers))
    yield f"refuses {refused} of {total} genuine files ({refused / total:.1%}) {dict(reasons)}"
    passed = [
        sum(not any(files[start : start + REFERENCES]) for files in writers)
        for start in range(max(map(len, writers)))
    ]
    yield f"of {len(writers)} writers, {passed[0]} pass the first five; {min(passed)} at worst"


def clutter(corpus: Corpus, names: Sequence[str]) -> Iterator[str]:
    for name in ("clean", *names):
        trials = _trials(corpus, scenes.CLUTTER.get(name))
        refused = np.mean([trial.refused for trial in trials if trial.genuine])
        yield f"{name}: EER {_curve(trials).equal_error_rate:.1%}, genuine refused {refused:.1%}"


def _trials(corpus: Corpus, scene: scenes.Scene | None) -> list[Trial]:
    writers = in_parallel(partial(_writers_trials, scene), corpus.writers, corpus.name, quietly)
    return [trial for trials in writers for trial in trials]


def _writers_trials(scene: scenes.Scene | None, writer: WriterFiles) -> list[Trial]:
    """Clean references, and every other file as a probe in the scene."""
    rng, matcher, trials = np.random.default_rng([*writer.name.encode()]), MatcherName.STROKES, []
    references = [inspect_file(file.read_bytes()) for file in writer.genuine[:REFERENCES]]
    judge = Judge([prepare(each, matcher) for each in references], SLANT_LIMIT)
    for path in (*writer.genuine[REFERENCES:], *writer.forged):
        file = path.read_bytes()
        found = inspect_file(_jpeg(scene(grey_of(pages_of(file)[0]()), rng)) if scene else file)
        look = judge.examine(prepare(found, matcher))
        score = -np.inf if look.score is None else look.score
        trials.append(Trial(path in writer.genuine, bool(look.refusal), score))
    return trials


def _curve(trials: Sequence[Trial]) -> ErrorCurve:
    genuine = [trial.score for trial in trials if trial.genuine]
    return error_curve(genuine, [trial.score for trial in trials if not trial.genuine])


def _jpeg(page: cv2.typing.MatLike) -> bytes:
    return cv2.imencode(".jpg", page, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


if __name__ == "__main__":
    typer.run(main)
