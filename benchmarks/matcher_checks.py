"""The other figures in docs/accuracy.md: copies, scans with no greys, and enrolment.

python benchmarks/matcher_checks.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
import typer
from cv2.typing import MatLike

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.trials import visits_from
from inkgate.rules.enrolments import concerns
from inkgate.rules.looks import Look
from inkgate.rules.tries import play_visit
from inkgate.runtime.process import tune_process
from inkgate.signature.comparison import compare
from inkgate.signature.decoding import pages_of
from inkgate.signature.ink import Ink
from inkgate.signature.judging import Examination, inspect_file
from inkgate.signature.profile import default_profile
from inkgate.signature.samples.agreement import is_duplicate, strangers
from inkgate.signature.template import build_model
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Outcome

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()
CHANGED = 2  # of each writer's later signatures


@dataclass(frozen=True)
class Subject:
    references: list[Ink]
    genuine: list[Ink]  # those after the references
    forged: list[Ink]
    pages: list[MatLike]  # the first few of `genuine`, as scanned
    model: bytes
    faxed: bytes  # the model of the references in black and white


def saved(page: MatLike, quality: int | None = None) -> bytes:
    kind, options = (".jpg", [cv2.IMWRITE_JPEG_QUALITY, quality]) if quality else (".png", [])
    return cv2.imencode(kind, page, options)[1].tobytes()


def cropped(page: MatLike, share: float) -> MatLike:
    """With this share of the ink's width cut off its left."""
    left, _, width, _ = cv2.boundingRect((page < np.median(page) - 50).astype(np.uint8))
    return page[:, left + round(share * width) :]


def turned(page: MatLike, degrees: float) -> MatLike:
    paper = float(np.median(page))
    padded = np.pad(page, max(page.shape) // 6, constant_values=paper)
    height, width = padded.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(padded, turn, (width, height), borderValue=(paper,))


CHANGES: dict[str, Callable[[MatLike], bytes]] = {
    "darker paper": lambda page: saved(cv2.convertScaleAbs(page, alpha=0.8)),
    "lighter ink": lambda page: saved(cv2.convertScaleAbs(page, alpha=0.6, beta=102)),
    "JPEG at quality 50": partial(saved, quality=50),
    "two thirds the size": lambda page: saved(cv2.resize(page, None, fx=2 / 3, fy=2 / 3)),
    "twice the size": lambda page: saved(cv2.resize(page, None, fx=2, fy=2)),
    "black and white": lambda page: saved(cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[1]),
    "upside down": lambda page: saved(cv2.flip(page, -1)),
    "skewed 15 degrees": lambda page: saved(turned(page, 15)),
    "sideways": lambda page: saved(cv2.rotate(page, cv2.ROTATE_90_CLOCKWISE)),
    "margin cropped": lambda page: saved(cropped(page, 0)),
    "a tenth cut off": lambda page: saved(cropped(page, 0.1)),
    "a fifth cut off": lambda page: saved(cropped(page, 0.2)),
}


def main(folders: list[Path], writers: Half = Half.HELD_OUT) -> None:
    tune_process()
    corpora = {folder.name: list(subjects_in(folder, writers)) for folder in folders}
    everyone = [subject for subjects in corpora.values() for subject in subjects]
    print(*copies(everyone), *without_greys(everyone), sep="\n")
    for name, subjects in corpora.items():
        print(name, enrolments(subjects))


def subjects_in(folder: Path, half: Half) -> Iterator[Subject]:
    for writer in read_corpus(folder, half).writers:
        first, later = writer.genuine[:DEFAULT_REFERENCES], writer.genuine[DEFAULT_REFERENCES:]
        references = _inks(first)
        pages = [_page(file) for file in later[:CHANGED]]
        faxes = (inspect_file(CHANGES["black and white"](_page(file))).ink for file in first)
        models = _model(references), _model([ink for ink in faxes if ink])
        yield Subject(references, _inks(later), _inks(writer.forged), pages, *models)


def copies(subjects: Sequence[Subject]) -> Iterator[str]:
    """Each changed copy comes after all its writer's signatures have been seen."""
    alarms, moves, found = [], defaultdict(list), Counter[str]()
    for subject in subjects:
        earlier: list[bytes] = []
        for ink in subject.genuine:
            comparison = compare(STROKES, subject.model, ink, earlier)
            alarms.append(comparison.replay)
            earlier.append(comparison.fingerprint)
        for page, score in zip(
            subject.pages, _scores(subject.model, subject.genuine), strict=False
        ):
            for name, change in CHANGES.items():
                if copy := inspect_file(change(page)).ink:
                    comparison = compare(STROKES, subject.model, copy, earlier)
                    moves[name].append(comparison.score - score)
                    found[name] += comparison.replay
    yield f"repeat signatures taken for copies: {sum(alarms)} of {len(alarms)}"
    for name, moved in moves.items():
        most = np.quantile(np.abs(moved), 0.95)
        yield (
            f"{name}: {found[name] / len(moved):.1%} of {len(moved)} copies found; scores move "
            f"{np.mean(moved):+.2f} on average, and 95% by under {most:.1f}"
        )


def without_greys(subjects: Sequence[Subject]) -> Iterator[str]:
    """Whole visits, with the references made black and white."""
    shares = defaultdict[tuple[str, str], list[float]](list)
    for subject in subjects:
        for kind, model in {"grey": subject.model, "black and white": subject.faxed}.items():
            for signer, inks in {"genuine": subject.genuine, "forged": subject.forged}.items():
                probes = [Examination(Look(score)) for score in _scores(model, inks)]
                if found := [play_visit(looks, POLICY)[0] for looks in visits_from(probes)]:
                    accepted = fmean(each.outcome is Outcome.ACCEPTED for each in found)
                    shares[kind, signer].append(accepted)
    for (kind, signer), each in shares.items():
        yield f"{kind} references: {fmean(each):.1%} of {signer} visits accepted"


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


def _page(file: Path) -> MatLike:
    return pages_of(file.read_bytes())[0]()


def _inks(files: Iterable[Path]) -> list[Ink]:
    return [ink for file in files if (ink := inspect_file(file.read_bytes()).ink)]


def _model(references: Sequence[Ink]) -> bytes:
    return build_model(STROKES, references)


def _scores(model: bytes, probes: Iterable[Ink]) -> list[float]:
    return [compare(STROKES, model, probe).score for probe in probes]


if __name__ == "__main__":
    typer.run(main)
