"""The engine: from a file's bytes to a score, with no I/O.

The product uses only these names. The lab, which studies the engine, also reaches inside.
"""

from inkgate.signature.comparison import Comparison, compare
from inkgate.signature.drawing import departures_png, ink_png
from inkgate.signature.gate import assess, slant_too_high
from inkgate.signature.ink import Ink
from inkgate.signature.judging import Description, Inspection, Judge, describe, inspect_file
from inkgate.signature.profile import Profile, default_profile
from inkgate.signature.samples import is_duplicate, odd_one_out, sift
from inkgate.signature.scan import Scan, read_scan
from inkgate.signature.template import ENGINE_VERSION, build_template

__all__ = [
    "ENGINE_VERSION",
    "Comparison",
    "Description",
    "Ink",
    "Inspection",
    "Judge",
    "Profile",
    "Scan",
    "assess",
    "build_template",
    "compare",
    "default_profile",
    "departures_png",
    "describe",
    "ink_png",
    "inspect_file",
    "is_duplicate",
    "odd_one_out",
    "read_scan",
    "sift",
    "slant_too_high",
]
