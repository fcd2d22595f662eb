"""From a page to the handwriting on it. `clean` is the list of steps, and each has its file."""

from inkgate.signature.arrays import Pixels
from inkgate.signature.cleaning.handwriting import Handwriting, gather
from inkgate.signature.cleaning.lifting import Writing, lift
from inkgate.signature.cleaning.marks import Marks
from inkgate.signature.cleaning.pen_finder import find_pen
from inkgate.signature.cleaning.preparing import dark_on_light, undithered
from inkgate.signature.cleaning.strokes import first_cut_off, pen_strokes
from inkgate.signature.cleaning.view import View

Cleaned = tuple[View, tuple[Handwriting, Marks, Writing] | None]


def clean(page: Pixels) -> Cleaned:
    """The page as the pen finder saw it, and what is written on it, if anything."""
    page = undithered(dark_on_light(page))
    view = View.of(page)
    if not (handwriting := gather(view, find_pen(view.darkness))):
        return view, None
    strokes = pen_strokes(handwriting.chances, first_cut_off(handwriting.chances))
    if not (marks := Marks.of(strokes)):
        return view, None
    writing = lift(handwriting, marks, marks.without_crumbs())
    return view, (handwriting, marks, writing) if writing else None
