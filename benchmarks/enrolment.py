"""How well an enrolment tells one writer's samples from a mix of two.

python benchmarks/enrolment.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import typer

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.rules.enrolments import concerns
from inkgate.runtime.process import tune_process
from inkgate.signature.comparison import compare
from inkgate.signature.ink import Ink
from inkgate.signature.judging import inspect_file
from inkgate.signature.profile import default_profile
from inkgate.signature.samples.agreement import is_duplicate, strangers
from inkgate.signature.template import build_model
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()


@dataclass(frozen=True)
class Subject:
    references: list[Ink]
    genuine: list[Ink]  # those after the references
    forged: list[Ink]
    model: bytes


def main(folders: list[Path], writers: Half = Half.HELD_OUT) -> None:
    tune_process()
    for folder in folders:
        print(folder.name, enrolments(list(subjects_in(folder, writers))))


def subjects_in(folder: Path, half: Half) -> Iterator[Subject]:
    for writer in read_corpus(folder, half).writers:
        first, later = writer.genuine[:DEFAULT_REFERENCES], writer.genuine[DEFAULT_REFERENCES:]
        references = _inks(first)
        model = build_model(STROKES, references)
        yield Subject(references, _inks(later), _inks(writer.forged), model)


def enrolments(subjects: Sequence[Subject]) -> str:
    """Runs of five consecutive signatures, and each writer's first five mixed with others'."""
    trials = defaultdict[str, list[bool]](list)
    for number, subject in enumerate(subjects):
        signed, own = subject.references + subject.genuine, subject.references
        for start in range(len(signed) - DEFAULT_REFERENCES + 1):
            samples = signed[start : start + DEFAULT_REFERENCES]
            repeated = any(is_duplicate(ink, samples[:at]) for at, ink in enumerate(samples))
            trials["honest runs passed"].append(not repeated and not strangers(samples))
            trials["honest pairs passed"].append(not strangers(samples[:2]))
        for place in range(len(own)):
            other = subjects[number - 1 - place].references
            mixed = [*own[:place], other[0], *own[place + 1 :]]
            trials["one stranger named"].append(strangers(mixed) == [place])
            trials["three and two caught"].append(bool(strangers([*own[:3], *other[:2]])))
            trials["one and one caught"].append(bool(strangers([own[0], other[0]])))
        for name, inks, changed in (
            ("own hand again, no alert", subject.genuine, False),
            ("a forger's, alert", subject.forged, True),
            ("another's, alert", subjects[number - 1].references, True),
        ):
            if scores := _scores(subject.model, inks[:DEFAULT_REFERENCES]):
                trials[name].append(bool(concerns(False, scores, POLICY)) == changed)
    return "; ".join(f"{name}: {sum(each)} of {len(each)}" for name, each in trials.items())


def _inks(files: Iterable[Path]) -> list[Ink]:
    return [ink for file in files if (ink := inspect_file(file.read_bytes()).ink)]


def _scores(model: bytes, probes: Iterable[Ink]) -> list[float]:
    return [compare(STROKES, model, probe).score for probe in probes]


if __name__ == "__main__":
    typer.run(main)
