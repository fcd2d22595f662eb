"""Section 3 of Johnson and Guest: do weighted grids beat the whole image?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from inkgate.evaluation.papers import published
from inkgate.evaluation.papers.signatures import WriterSignatures
from inkgate.evaluation.rates import equal_error_rate
from inkgate.evaluation.tables import Rate, Table
from inkgate.signature.matchers import grid
from inkgate.signature.matchers.interface import Model
from inkgate.signature.matchers.row_profiles import RowProfiles

# The paper's split of each writer's 24 genuine signatures. It also takes the first 9 forgeries.
WEIGHTING, ENROLMENT, PROBES = 10, 5, 9
_BRACKETS = "In brackets, the paper's figure on GPDS-960: the corpora differ."

Scorer = Callable[[Model, RowProfiles], float]


@dataclass(frozen=True)
class Split:
    weighting: list[RowProfiles]
    references: list[RowProfiles]
    genuine: list[RowProfiles]
    forged: list[RowProfiles]


def split_writers(writers: Sequence[WriterSignatures]) -> list[Split]:
    """Splits as the paper does. If the corpus is too small, the references give the weights."""
    forged = [writer for writer in writers if writer.forged]
    typical = median([len(writer.genuine) for writer in forged] or [0])
    start = WEIGHTING if typical >= WEIGHTING + ENROLMENT + PROBES else 0
    splits = []
    for writer in forged:
        own = [signature.profiles for signature in writer.genuine]
        references, probes = own[start:][:ENROLMENT], own[start + ENROLMENT :][:PROBES]
        forgeries = [signature.profiles for signature in writer.forged[:PROBES]]
        if probes:
            splits.append(Split(own[:start] or references, references, probes, forgeries))
    return splits


def grid_tables(writers: Sequence[WriterSignatures]) -> list[Table]:
    """Returns the paper's tables, or none if there are no forgeries to measure."""
    splits = split_writers(writers)
    makers = _every_grid, _generic_weights, _fewer_references, _literal_rule
    return [make(splits) for make in makers if splits]


def _models(
    splits: Sequence[Split], pattern: int, references: int = ENROLMENT, generic: bool = False
) -> list[Model]:
    shape = grid.PATTERNS[pattern]
    if generic:
        everyone = [signature for split in splits for signature in split.weighting]
        weights = [grid.rank_weights(everyone, shape)] * len(splits)
    else:
        weights = [grid.rank_weights(split.weighting, shape) for split in splits]
    return [
        grid.grid_model(split.references[:references], ranks)
        for split, ranks in zip(splits, weights, strict=True)
    ]


def _vote(model: Model, probe: RowProfiles) -> float:
    return -grid.deciding_multiple(model, probe)


def _scores(
    splits: Sequence[Split], models: Sequence[Model], score: Scorer
) -> tuple[list[list[float]], list[list[float]]]:
    """Returns the genuine scores and the forged ones, each by writer."""
    pairs = list(zip(splits, models, strict=True))
    return (
        [[score(model, probe) for probe in split.genuine] for split, model in pairs],
        [[score(model, probe) for probe in split.forged] for split, model in pairs],
    )


def _eers(
    splits: Sequence[Split], models: Sequence[Model], score: Scorer = _vote
) -> tuple[float, float]:
    """Returns the EER with one multiple of everyone's thresholds, and with each writer's best."""
    genuine, forged = _scores(splits, models, score)
    pooled = equal_error_rate(np.concatenate(genuine), np.concatenate(forged))
    return pooled, fmean(map(equal_error_rate, genuine, forged))


def _name(pattern: int) -> str:
    columns, rows = grid.PATTERNS[pattern]
    return f"{pattern}: {columns} x {rows}" if pattern else "No grid"


def _every_grid(splits: Sequence[Split]) -> Table:
    rows = []
    for pattern, theirs in published.PERSON_WEIGHTS.items():
        models = _models(splits, pattern)
        pooled, each = _eers(splits, models)
        continuous = _eers(splits, models, lambda *pair: grid.GridMatcher().match(*pair).score)
        rows.append([_name(pattern), Rate.beside(pooled, theirs), *map(Rate, (each, *continuous))])
    reserved = len(splits[0].weighting) == WEIGHTING
    how = "The paper's 10 + 5 + 9 split." if reserved else "The references give the weights too."
    return Table(
        "Johnson and Guest, Table 2: EER of every grid",
        ["Grid", "Vote", "Vote, per writer", "Continuous", "Continuous, per writer"],
        rows,
        f"{_BRACKETS} {how} Writers: {len(splits)}.",
    )


def _generic_weights(splits: Sequence[Split]) -> Table:
    rows = []
    for pattern, theirs in published.GENERIC_WEIGHTS.items():
        generic, _ = _eers(splits, _models(splits, pattern, generic=True))
        own, _ = _eers(splits, _models(splits, pattern))
        personal = Rate.beside(own, published.PERSON_WEIGHTS[pattern])
        rows.append([_name(pattern), Rate.beside(generic, theirs), personal])
    title = "Johnson and Guest, Table 3: EER of the vote by kind of weights"
    return Table(title, ["Grid", "Generic", "Person-specific"], rows, _BRACKETS)


def _fewer_references(splits: Sequence[Split]) -> Table:
    counts = range(1, ENROLMENT)
    rows = []
    for pattern, theirs in published.FEWER_REFERENCES.items():
        ours = [_eers(splits, _models(splits, pattern, count))[0] for count in counts]
        rows.append([_name(pattern), *map(Rate.beside, ours, theirs)])
    title = "Johnson and Guest, Table 4: EER of the vote by number of references"
    return Table(title, ["Grid", *map(str, counts)], rows, _BRACKETS)


def _literal_rule(splits: Sequence[Split]) -> Table:
    def accepts(model: Model, probe: RowProfiles) -> float:
        return grid.weighted_decision(model, probe, multiple=1) > 0

    rows = []
    for pattern in (0, 2, 4):
        models = [grid.with_literal_thresholds(model) for model in _models(splits, pattern)]
        accepted = [fmean(np.concatenate(kind)) for kind in _scores(splits, models, accepts)]
        rows.append([_name(pattern), *map(Rate, (*accepted, _eers(splits, models)[0]))])
    return Table(
        "Johnson and Guest, section 2.3: the threshold as printed, mean times deviation",
        ["Grid", "Genuine accepted", "Forgeries accepted", "EER at its best multiple"],
        rows,
        "The product has squared units, so what it accepts depends on the size of the image.",
    )
