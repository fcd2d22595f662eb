"""A corpus as both papers' methods see it."""

from dataclasses import dataclass
from pathlib import Path

from inkgate.evaluation.corpus import Corpus, WriterFiles
from inkgate.evaluation.parallel import Progress, in_parallel
from inkgate.runtime.folders import inspect_path
from inkgate.signature.matchers.grid import GridMatcher
from inkgate.signature.matchers.morphology import MorphologyMatcher, Vector
from inkgate.signature.matchers.row_profiles import RowProfiles


@dataclass(frozen=True, eq=False)
class Signature:
    vector: Vector
    profiles: RowProfiles
    slant: float


@dataclass(frozen=True)
class WriterSignatures:
    name: str
    genuine: list[Signature]
    forged: list[Signature]


def describe_corpus(corpus: Corpus, progress: Progress) -> list[WriterSignatures]:
    """Describes every file that has ink, since the papers have no gate."""
    return in_parallel(_describe_writer, corpus.writers, "The papers' features", progress)


def _describe_writer(writer: WriterFiles) -> WriterSignatures:
    return WriterSignatures(writer.name, _describe(writer.genuine), _describe(writer.forged))


def _describe(files: tuple[Path, ...]) -> list[Signature]:
    morphology, grid = MorphologyMatcher(), GridMatcher()
    return [
        Signature(morphology.describe(found.ink), grid.describe(found.ink), found.slant or 0)
        for found in map(inspect_path, files)
        if found.ink
    ]
