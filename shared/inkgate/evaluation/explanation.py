"""One comparison as a picture."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Rectangle
from PIL import Image

from inkgate.evaluation.charts import PALETTE, SLATE
from inkgate.signature.gate.slant import DIRECTIONS, preprocess, slant_map, slant_measure
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import grid
from inkgate.signature.matchers.row_profiles import normalise
from inkgate.signature.pictures.drawing import departures_picture, ink_picture

FOR, AGAINST = PALETTE[:2]
REFERENCES_SHOWN = 5


def explanation_png(
    references: Sequence[Ink], probe: Ink, cleaning: bytes | None, title: str, grid_score: float
) -> bytes:
    """Draws the comparison. A cell votes for the probe if a grid of its like gets `grid_score`."""
    figure = Figure((12, 9.5), dpi=110, layout=ConstrainedLayoutEngine(w_pad=0.2, h_pad=0.12))
    figure.suptitle(title, fontsize=17, fontweight="bold", color="#1e293b")
    rows = figure.add_gridspec(2, height_ratios=[1, 4.5])
    above, below = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    shown = references[:REFERENCES_SHOWN]
    row = above.subplots(1, len(shown), squeeze=False)[0]
    for number, (axes, reference) in enumerate(zip(row, shown, strict=True), 1):
        axes.imshow(ink_picture(reference))
        axes.set_anchor("S")
        _label(axes, "", f"Reference {number} of {len(references)}")
    ink, departures, slant, votes = below.subplots(2, 2).flat
    ink.imshow(Image.open(BytesIO(cleaning)).convert("RGB") if cleaning else ink_picture(probe))
    taken = "Teal marks were removed." if cleaning else "Only the paper was removed."
    _label(ink, "The probe's ink", taken)
    departures.imshow(departures_picture(references, probe))
    _label(departures, "Where it differs", "Orange strokes are unlike those of any reference.")
    _draw_slant(slant, probe)
    _draw_votes(votes, references, probe, grid.multiple_for(grid_score))
    picture = BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _label(axes: Axes, title: str, caption: str) -> None:
    axes.set_title(title, fontsize=12, fontweight="bold", color=SLATE)
    axes.set_xlabel(caption, fontsize=10, color=SLATE)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


def _draw_slant(axes: Axes, probe: Ink) -> None:
    counts = np.ma.masked_where(preprocess(probe) == 0, slant_map(probe))
    heat = axes.imshow(counts, cmap="plasma", vmin=0, vmax=DIRECTIONS)
    scale = axes.inset_axes((1.02, 0, 0.02, 1))
    axes.figure.colorbar(heat, cax=scale, ticks=[0, DIRECTIONS // 2, DIRECTIONS])
    caption = f"In how many of {DIRECTIONS} directions the ink runs on from each pixel."
    _label(axes, f"Slant Measure {slant_measure(probe):.1f}", caption)


def _draw_votes(axes: Axes, references: Sequence[Ink], probe: Ink, multiple: float) -> None:
    matcher = grid.GridMatcher()
    model = matcher.enrol([matcher.describe(reference) for reference in references])
    either_way = probe, Ink(np.rot90(probe.darkness, 2).copy())
    upright = min(either_way, key=lambda ink: grid.mean_ratio(model, matcher.describe(ink)))
    profiles = matcher.describe(upright)
    rows, columns = model["weights"].shape
    frame = (0, columns, rows, 0)
    axes.imshow(normalise(upright), cmap="Greys", vmin=0, vmax=1.4, extent=frame, aspect="auto")
    axes.set_box_aspect(0.5)
    for (row, column), vote in np.ndenumerate(grid.cell_votes(model, profiles, multiple)):
        colour = FOR if vote > 0 else AGAINST
        axes.add_patch(Rectangle((column, row), 1, 1, facecolor=(colour, 0.16), ec="white", lw=3))
        ballot = f"{vote * model['weights'][row, column]:+d}"
        badge = {"boxstyle": "round", "facecolor": colour, "linewidth": 0}
        axes.text(column + 0.06, row + 0.12, ballot, va="top", c="white", weight="bold", bbox=badge)
    decision = grid.weighted_decision(model, profiles, multiple)
    caption = "Each cell's weight, for (+) or against (-). Only the grid matcher uses them."
    _label(axes, f"The grid's vote: {decision:+.2f}", caption)
