"""The report's charts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from inkgate.evaluation.papers import quality_measures
from inkgate.evaluation.rates import DISCARDED, ErrorCurve, error_curve, errors_left
from inkgate.evaluation.summary import scores_of
from inkgate.evaluation.tables import SIGNERS, percent
from inkgate.evaluation.trials import Run, Signer
from inkgate.signature.profile import Profile
from inkgate.vocabulary import Risk

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
COLOURS = dict(zip(Signer, PALETTE, strict=False))
SLATE, RULE = "#475569", "#e2e8f0"
DASHES = ("-", "--", ":")
DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8])

_probit = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-5), 1 - 1e-5)))


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    figure: Figure


def run_charts(run: Run, profile: Profile) -> Iterator[Chart]:
    genuine = scores_of(run.tested, Signer.GENUINE)
    curves = {
        impostor: error_curve(genuine, scores)
        for impostor in quality_measures.IMPOSTORS
        if (scores := scores_of(run.tested, impostor)).size
    }
    yield _distributions(run, profile)
    if curves:
        yield _det(curves)
    yield _discards(run, profile.policy(run.protocol.references).accept[0])


def paper_charts(clients: quality_measures.Clients) -> Iterator[Chart]:
    for name in ("slant", "variability"):
        figure, axes = _axes(f"{name.title()} Measure", "Writers at or below")
        for count, group in clients.items():
            if group:
                values = [getattr(client, name) for client in group]
                axes.ecdf(values, label=f"{count} references")
        yield _chart(f"Figure 3: the {name.title()} Measure", "One value for each writer.", figure)
    for impostor in quality_measures.IMPOSTORS:
        yield _slant_rejection(clients, impostor)


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=PALETTE)
    axes.set_xlabel(across, color=SLATE)
    axes.set_ylabel(up, color=SLATE)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, colors=SLATE, labelsize=9)
    axes.grid(color=RULE)
    axes.set_axisbelow(True)
    return figure, axes


def _chart(title: str, caption: str, figure: Figure) -> Chart:
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8)
    return Chart(title, caption, figure)


def _distributions(run: Run, profile: Profile) -> Chart:
    figure, axes = _axes("Score", "Share of that kind's probes")
    scores = {signer: scores_of(run.tested, signer) for signer in Signer}
    scored = {signer: each[np.isfinite(each)] for signer, each in scores.items()}
    bins = np.histogram_bin_edges(np.concatenate(list(scored.values())), 50)
    for signer, each in scored.items():
        if each.size:
            shares = np.histogram(each, bins)[0] / each.size
            colour = COLOURS[signer]
            axes.stairs(shares, bins, fill=True, color=colour, alpha=0.5, label=SIGNERS[signer])
    low, high = map(profile.tier(run.protocol.references).policy, (Risk.LOW, Risk.HIGH))
    axes.axvspan(low.reject, low.accept[0], color=SLATE, alpha=0.12, lw=0, label="Borderline")
    axes.axvline(high.accept[0], color=SLATE, ls=":", label="Accepted at high risk from here")
    caption = "Left of the grey band is rejected, and right of it is accepted at low risk, at once."
    return _chart("Score distributions", caption, figure)


def _det(curves: dict[Signer, ErrorCurve]) -> Chart:
    figure, axes = _axes("Impostors accepted", "Genuine signatures rejected")
    ends = _probit([0.0005, 0.9])
    axes.plot(ends, ends, color=RULE)
    for impostor, curve in curves.items():
        label = f"{SIGNERS[impostor]}, EER {percent(curve.equal_error_rate)}"
        across, up = _probit(curve.false_accepts), _probit(curve.false_rejects)
        axes.plot(across, up, color=COLOURS[impostor], label=label)
        axes.plot(*[_probit(curve.equal_error_rate)] * 2, "o", color=COLOURS[impostor])
    for axis in axes.xaxis, axes.yaxis:
        axis.set_ticks(_probit(DET_TICKS), [f"{tick * 100:g}%" for tick in DET_TICKS])
    axes.set(xlim=ends, ylim=ends)
    caption = "Every threshold, on normal-deviate axes. Lower left is better; the dot is the EER."
    return _chart("Detection error trade-off (DET)", caption, figure)


def _discards(run: Run, threshold: float) -> Chart:
    figure, axes = _axes("Genuine probes discarded", "Of the rest, not accepted at first look")
    pairs = [(writer, trial) for writer in run.tested for trial in writer.trials[Signer.GENUINE]]
    badness = {
        "Probe's quality, lowest first": [-(trial.quality or 0) for _, trial in pairs],
        "Probe's Slant Measure, highest first": [trial.slant for _, trial in pairs],
        "Writer's Slant Measure, highest first": [writer.slant for writer, _ in pairs],
        "Writer's Variability Measure, highest first": [writer.variability for writer, _ in pairs],
    }
    errors = (scores_of(run.tested, Signer.GENUINE) < threshold).astype(float)
    for (name, measures), dashes in zip(badness.items(), cycle(DASHES[:2])):
        axes.plot(DISCARDED, errors_left(errors, np.array(measures, float)), dashes, label=name)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(bottom=0)
    caption = "A measure that predicts errors slopes down. A level line predicts nothing."
    return _chart("Error versus discard", caption, figure)


def _slant_rejection(clients: quality_measures.Clients, impostor: Signer) -> Chart:
    figure, axes = _axes("Highest Slant Measure kept", "Error")
    for (count, group), colour in zip(clients.items(), PALETTE, strict=False):
        kept = [quality_measures.lowest_slant(group, share) for share in np.linspace(0.2, 1, 17)]
        groups = [group for group in kept if group]
        limits = [group[-1].slant for group in groups]
        for point, dashes in zip(quality_measures.Point, DASHES, strict=True):
            errors = [quality_measures.normalised_error(each, impostor, point) for each in groups]
            label = f"{count} references, {point}"
            axes.plot(limits, np.array(errors, float), dashes, color=colour, label=label)
    axes.set_ylim(bottom=0)
    caption = "From right to left, the writers with the highest Slant Measure are dropped."
    return _chart(f"Figure 4: {impostor} forgeries", caption, figure)
