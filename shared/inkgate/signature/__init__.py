"""The engine: from a file's bytes to a score, with no I/O.

The product uses only these names. The lab, which studies the engine, also reaches inside.
"""

from inkgate.signature.choosing.choice import Choice, search
from inkgate.signature.cleaning.pen_finder import load_network
from inkgate.signature.comparison import Comparison, compare
from inkgate.signature.gate.assessment import slant_too_high
from inkgate.signature.gate.inspection import Inspection
from inkgate.signature.ink import Ink
from inkgate.signature.judging import Judge, PreparedScan, inspect_file, prepare
from inkgate.signature.pictures.alignment import align
from inkgate.signature.pictures.drawing import ink_png, marked_png
from inkgate.signature.profile import Profile, default_profile
from inkgate.signature.reading import read_scan
from inkgate.signature.samples.agreement import (
    distances_to_nearest,
    fingerprint_of,
    is_copy_of,
    is_duplicate,
    split_by_writer,
    strangers,
)
from inkgate.signature.samples.fitness import are_unfit
from inkgate.signature.samples.repeats import with_print
from inkgate.signature.scan import Scan
from inkgate.signature.template import (
    ENGINE_VERSION,
    Template,
    build_model,
    build_template,
    grid_weights_of,
)

__all__ = [
    "ENGINE_VERSION",
    "Choice",
    "Comparison",
    "Ink",
    "Inspection",
    "Judge",
    "PreparedScan",
    "Profile",
    "Scan",
    "Template",
    "align",
    "are_unfit",
    "build_model",
    "build_template",
    "compare",
    "default_profile",
    "distances_to_nearest",
    "fingerprint_of",
    "grid_weights_of",
    "ink_png",
    "inspect_file",
    "is_copy_of",
    "is_duplicate",
    "load_network",
    "marked_png",
    "prepare",
    "read_scan",
    "search",
    "slant_too_high",
    "split_by_writer",
    "strangers",
    "with_print",
]
