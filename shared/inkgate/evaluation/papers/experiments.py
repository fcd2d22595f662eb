"""Both papers' experiments in one run."""

from dataclasses import dataclass

from inkgate.evaluation.corpus import Corpus
from inkgate.evaluation.papers import quality_measures
from inkgate.evaluation.papers.signatures import describe_corpus
from inkgate.evaluation.papers.weighted_grids import grid_tables
from inkgate.evaluation.parallel import Progress
from inkgate.evaluation.tables import Table


@dataclass(frozen=True)
class Experiments:
    clients: quality_measures.Clients
    tables: list[Table]


def run_experiments(corpus: Corpus, seed: int | None, progress: Progress) -> Experiments:
    """Runs them all. The seed draws the first paper's references; the second fixes its own."""
    writers = describe_corpus(corpus, progress)
    clients = quality_measures.enrol_clients(writers, seed)
    tables = [
        quality_measures.variability_table(clients),
        quality_measures.distribution_table(clients),
        quality_measures.slant_table(clients),
        *grid_tables(writers),
    ]
    return Experiments(clients, tables)
