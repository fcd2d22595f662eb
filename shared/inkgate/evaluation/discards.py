"""Error versus discard: does dropping the worst by some measure leave fewer errors?"""

import numpy as np

from inkgate.evaluation.rates import Scores
from inkgate.evaluation.summary import scores_of
from inkgate.evaluation.trials import Run, Signer

SHARES = np.linspace(0, 0.5, 26)


def discard_curves(run: Run, threshold: float) -> dict[str, Scores]:
    """For each measure, the false-reject rate that is left after discarding each of SHARES."""
    pairs = [(writer, trial) for writer in run.tested for trial in writer.trials[Signer.GENUINE]]
    badness = {
        "Probe's quality, lowest first": [-(trial.quality or 0) for _, trial in pairs],
        "Probe's Slant Measure, highest first": [trial.slant for _, trial in pairs],
        "Writer's Slant Measure, highest first": [writer.slant for writer, _ in pairs],
        "Writer's Variability Measure, highest first": [writer.variability for writer, _ in pairs],
    }
    errors = scores_of(run.tested, Signer.GENUINE) < threshold
    return {
        name: errors_left(errors.astype(float), np.array(measures, float))
        for name, measures in badness.items()
    }


def errors_left(errors: Scores, badness: Scores) -> Scores:
    """Ties are dropped in equal part, so file order cannot flatter a measure. NaN is worst."""
    _, tie, sizes = np.unique(badness, return_inverse=True, return_counts=True)
    kept_errors = np.append(0, np.bincount(tie, errors).cumsum())
    kept = (1 - SHARES) * errors.size
    return np.asarray(np.interp(kept, np.append(0, sizes.cumsum()), kept_errors) / kept)
