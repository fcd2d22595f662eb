"""The matcher of Johnson and Guest: each cell of a grid votes, weighted by its rank in ink."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import ranks
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.interface import Match, Model, without_learned
from inkgate.signature.matchers.row_profiles import (
    RowProfiles,
    normalise,
    row_profiles,
    upside_down,
)
from inkgate.signature.tuning import RESTRAINT, TYPICAL_DISTANCE
from inkgate.vocabulary import Origin

Cells = NDArray[np.floating]


class Grid(NamedTuple):
    columns: int
    rows: int


# The paper's Table 1 by its identifiers, and 0 for its ungridded baseline.
PATTERNS = {
    0: Grid(1, 1),
    1: Grid(2, 1),
    2: Grid(2, 2),
    3: Grid(3, 2),
    4: Grid(3, 3),
    5: Grid(4, 2),
    6: Grid(4, 3),
    7: Grid(4, 4),
    8: Grid(5, 3),
    9: Grid(5, 4),
    10: Grid(6, 3),
    11: Grid(6, 4),
    12: Grid(7, 3),
    13: Grid(7, 4),
    14: Grid(8, 3),
}


class GridMatcher:
    def describe(self, ink: Ink) -> RowProfiles:
        return row_profiles(normalise(ink))

    def enrol(
        self, references: Sequence[RowProfiles], origins: Sequence[Origin] = (), whole: bool = True
    ) -> Model:
        """Uses the paper's pattern 4 with five references, and pattern 2 with fewer."""
        references = without_learned(references, origins)
        grid = PATTERNS[4 if len(references) >= 5 else 2]
        return grid_model(references, rank_weights(references, grid))

    def match(self, model: Model, probe: RowProfiles) -> Match[RowProfiles]:
        """Scores the probe either way up, since a slip may be scanned so."""
        ways = (Match(1 / (1 + mean_ratio(model, way)), way) for way in (probe, upside_down(probe)))
        return max(ways, key=lambda match: match.score)

    def allowance(self, model: Model) -> float:
        return 0


def multiple_for(score: float) -> float:
    """The multiple of its threshold at which every cell would give this score."""
    return 1 / score - 1 if score > 0 else np.inf


def grid_weights(model: Model) -> list[list[int]]:
    return [[int(weight) for weight in row] for row in model["weights"]]


def rank_weights(signatures: Sequence[RowProfiles], grid: Grid) -> NDArray[np.intp]:
    """Ranks the cells by their ink, from 1 for the least, in any set of signatures."""
    ink: Cells = np.sum([_cells(profiles, grid).sum(axis=-1) for profiles in signatures], axis=0)
    return ranks(ink.ravel()).reshape(ink.shape) + 1


def grid_model(references: Sequence[RowProfiles], weights: NDArray[np.intp]) -> Model:
    """Makes a model on the grid that has the shape of the weights."""
    grid = _grid_of(weights)
    cells = np.array([_cells(profiles, grid) for profiles in references])
    count = len(cells)
    # count - 1 times the mean over the pairs, with no division by zero pairs.
    own = _pair_distances(cells).sum(axis=0) * 2 / count
    typical = TYPICAL_DISTANCE / np.sqrt(grid.columns)
    thresholds = (own + typical) / count
    thresholds *= (typical / thresholds.mean()) ** RESTRAINT
    return {"references": cells, "thresholds": thresholds, "weights": weights}


def with_literal_thresholds(model: Model) -> Model:
    """Returns the model with thresholds as printed: the mean times the deviation.

    Their units are squared, so this is only for study.
    """
    distances = _pair_distances(model["references"])
    product = distances.mean(axis=0) * distances.std(axis=0)
    return model | {"thresholds": np.maximum(product, np.finfo(np.float32).eps)}


def cell_ratios(model: Model, probe: RowProfiles) -> Cells:
    """For each cell, the multiple of its threshold above which most references vote for it."""
    cells = _cells(probe, _grid_of(model["weights"]))
    distances = np.sort(_distance(model["references"], cells), axis=0)
    return np.asarray(distances[len(distances) // 2] / model["thresholds"])


def mean_ratio(model: Model, probe: RowProfiles) -> float:
    """Returns the vote in continuous form: each cell gives its margin, not just its sign."""
    return float(np.average(cell_ratios(model, probe), weights=model["weights"]))


def cell_votes(model: Model, probe: RowProfiles, multiple: float) -> NDArray[np.intp]:
    """Returns each cell's vote: 1 for genuine, and -1 for forged or for a tie."""
    return np.where(cell_ratios(model, probe) < multiple, 1, -1)


def weighted_decision(model: Model, probe: RowProfiles, multiple: float) -> float:
    """The paper's Equation 2, from -1 to 1. Above zero accepts."""
    return float(np.average(cell_votes(model, probe, multiple), weights=model["weights"]))


def deciding_multiple(model: Model, probe: RowProfiles) -> float:
    """The multiple above which the weighted decision accepts: what an error curve must sweep."""
    ballots = np.sort(cell_ratios(model, probe).repeat(model["weights"].ravel()))
    return float(ballots[len(ballots) // 2])


def _grid_of(weights: NDArray[np.intp]) -> Grid:
    rows, columns = weights.shape
    return Grid(columns, rows)


def _cells(profiles: RowProfiles, grid: Grid) -> Cells:
    """Splits the profiles by the cell's row, its column, and then down its profile."""
    return profiles[grid.columns].reshape(grid.rows, -1, grid.columns).transpose(0, 2, 1)


def _distance(first: Cells, second: Cells) -> Cells:
    return np.asarray(np.abs(first - second).mean(axis=-1))


def _pair_distances(cells: Cells) -> Cells:
    first, second = np.triu_indices(len(cells), 1)
    return _distance(cells[first], cells[second])
