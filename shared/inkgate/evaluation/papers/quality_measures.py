"""Section 3 of Alonso-Fernandez et al.: do the Slant and Variability Measures predict errors?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from statistics import fmean

import numpy as np

from inkgate.evaluation.papers.published import VARIABILITY_GROUPS
from inkgate.evaluation.papers.signatures import WriterSignatures
from inkgate.evaluation.rates import Scores, error_curve
from inkgate.evaluation.tables import Rate, Table
from inkgate.evaluation.trials import Signer, evenly, split_references
from inkgate.signature.matchers.morphology import MorphologyMatcher, variability_measure

REFERENCE_COUNTS = (5, 10)
IMPOSTORS = (Signer.SKILLED, Signer.RANDOM)
FIXED_ERROR = 0.1
# The paper tries 740 for each writer. More would make time grow as the square of the corpus.
MOST_RANDOM_FORGERIES = 1000


class Point(StrEnum):
    EER = "EER"
    FIXED_FAR = "FRR at FAR=10%"
    FIXED_FRR = "FAR at FRR=10%"

    def threshold_and_error(self, genuine: Scores, impostor: Scores) -> tuple[float, float]:
        curve = error_curve(genuine, impostor)
        if self is Point.FIXED_FAR:
            return curve.accepting(FIXED_ERROR)
        if self is Point.FIXED_FRR:
            return curve.rejecting(FIXED_ERROR)
        return curve.equal_error_threshold, curve.equal_error_rate


@dataclass(frozen=True, eq=False)
class Client:
    """An enrolled writer, in the paper's term."""

    slant: float
    variability: float
    scores: Mapping[Signer, Scores]


Clients = Mapping[int, Sequence[Client]]  # by number of references


def enrol_clients(writers: Sequence[WriterSignatures], seed: int | None) -> Clients:
    return {count: _clients(writers, count, seed) for count in REFERENCE_COUNTS}


def _clients(writers: Sequence[WriterSignatures], count: int, seed: int | None) -> list[Client]:
    matcher = MorphologyMatcher()
    splits = [
        (writer, *split_references(writer.genuine, count, seed, writer.name))
        for writer in writers
        if len(writer.genuine) > count
    ]
    tests = [(writer, probe) for writer, _, probes in splits for probe in probes]
    panel = evenly(tests, MOST_RANDOM_FORGERIES)
    clients = []
    for writer, references, genuine in splits:
        model = matcher.enrol([reference.vector for reference in references])
        others = [probe for owner, probe in panel if owner is not writer]
        scores = {
            signer: np.array([matcher.match(model, probe.vector).score for probe in probes])
            for signer, probes in zip(Signer, (genuine, writer.forged, others), strict=True)
        }
        slant = fmean(reference.slant for reference in references)
        clients.append(Client(slant, variability_measure(model), scores))
    return clients


def normalised_error(clients: Sequence[Client], impostor: Signer, point: Point) -> float | None:
    """Returns the pooled error, with each client's own threshold taken off first (section 3.1)."""
    genuine, forged = [], []
    for client in clients:
        own, others = client.scores[Signer.GENUINE], client.scores[impostor]
        if others.size:
            threshold, _ = point.threshold_and_error(own, others)
            genuine.append(own - threshold)
            forged.append(others - threshold)
    if not forged:
        return None
    return point.threshold_and_error(np.concatenate(genuine), np.concatenate(forged))[1]


def lowest_slant(clients: Sequence[Client], share: float) -> list[Client]:
    return sorted(clients, key=lambda client: client.slant)[: round(share * len(clients))]


def variability_table(clients: Clients) -> Table:
    rows = []
    for impostor, count, point in product(IMPOSTORS, REFERENCE_COUNTS, Point):
        tried = [client for client in clients[count] if client.scores[impostor].size]
        ranked = sorted(tried, key=lambda client: client.variability)
        thirds = [ranked[i * len(ranked) // 3 : (i + 1) * len(ranked) // 3] for i in range(3)]
        ours = [normalised_error(group, impostor, point) for group in (*thirds, ranked)]
        theirs = VARIABILITY_GROUPS[impostor, count, point]
        rows.append([impostor, str(count), point, *map(Rate.beside, ours, theirs)])
    return Table(
        "Alonso-Fernandez et al., Table 1: error by Variability Measure",
        ["Forgeries", "References", "Point", "Low", "Medium", "High", "Overall"],
        rows,
        "In brackets, the paper's figure on MCYT: the corpora differ. Thresholds are per writer.",
    )


def distribution_table(clients: Clients) -> Table:
    rows = [
        [f"{name.title()} Measure", str(count), *(f"{value:.3g}" for value in quartiles)]
        for name, count in product(("slant", "variability"), REFERENCE_COUNTS)
        if (values := [getattr(client, name) for client in clients[count]])
        for quartiles in [np.quantile(values, np.linspace(0, 1, 5))]
    ]
    return Table(
        "Alonso-Fernandez et al., Figure 3: the measures over writers",
        ["Measure", "References", "Lowest", "25%", "Median", "75%", "Highest"],
        rows,
        "Our structuring elements are a reconstruction, so the Slant Measure has another scale.",
    )


def slant_table(clients: Clients) -> Table:
    shares = (1, 0.75, 0.5, 0.25)
    rows = []
    for impostor, count, point in product(IMPOSTORS, REFERENCE_COUNTS, Point):
        kept = [lowest_slant(clients[count], share) for share in shares]
        errors = [Rate(normalised_error(group, impostor, point)) for group in kept]
        rows.append([impostor, str(count), point, *errors])
    return Table(
        "Alonso-Fernandez et al., Figure 4: error as high-slant writers are dropped",
        ["Forgeries", "References", "Point", *(f"{share:.0%} kept" for share in shares)],
        rows,
        "On MCYT, the paper about halves its random-forgery errors by dropping writers above 4.5.",
    )
