"""Forms as Pillow draws them, and scripts whose strokes could pass for print."""

import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from inkgate.signature.reading import read_scan
from inkgate.vocabulary import Reason
from unit.scans.pages import defect_of, known_fault, paper, penned, resized, saved, signed, tight

FONT = findfont("DejaVu Sans")
LEFT, TOP, RIGHT, BOTTOM = 130, 40, 690, 330  # the field


def double_line(draw):
    for row in (BOTTOM, BOTTOM + 2):
        draw.line((LEFT, row, RIGHT, row), 20)


def rounded_box(draw):
    draw.rounded_rectangle((LEFT, TOP, RIGHT, BOTTOM), 35, outline=20, width=3)


def corner_marks(draw):
    for x, across in ((LEFT, 30), (RIGHT, -30)):
        for y, down in ((TOP, 30), (BOTTOM, -30)):
            draw.line((x + across, y, x, y, x, y + down), 90, 3)


def comb(draw):
    draw.line((LEFT, BOTTOM, RIGHT, BOTTOM), 90, 2)
    for x in range(LEFT, RIGHT + 1, 80):
        draw.line((x, BOTTOM - 25, x, BOTTOM), 90, 2)


def punched_holes(draw):
    for y in (100, 260):
        draw.circle((90, y), 30, 10)


def captioned_box(draw):
    draw.rectangle((LEFT, TOP, RIGHT, BOTTOM), outline=90, width=2)
    draw.text((LEFT + 8, TOP + 5), "Signed", 130, ImageFont.truetype(FONT, 13), stroke_width=0.5)


def labelled(text, size, left=LEFT - 8):
    def form(draw):
        draw.line((LEFT, BOTTOM - 20, RIGHT, BOTTOM - 20), 90, 2)
        draw.text((left, BOTTOM - 22), text, 130, ImageFont.truetype(FONT, size), "rs")

    return form


FORMS = {
    **{
        form.__name__: form
        for form in (double_line, rounded_box, captioned_box, corner_marks, comb, punched_holes)
    },
    "an X": labelled("X", 50),
    "an X on the line": labelled("X", 30, LEFT + 22),
    "a label": labelled("By:", 36),
}


def sheet(signature=None):
    page = paper(380, 740)
    if signature is not None:
        ink = resized(tight(signature), min(np.divide((230, 480), tight(signature).shape)))
        page[BOTTOM - 35 - ink.shape[0] : BOTTOM - 35, LEFT + 25 : LEFT + 25 + ink.shape[1]] = ink
    return page


def printed(page, form):
    image = Image.fromarray(page)
    FORMS[form](ImageDraw.Draw(image))
    return np.asarray(image)


def length_of(page):
    return read_scan(saved(page)).length


@pytest.mark.parametrize("form", FORMS)
def test_no_part_of_a_form_is_kept_with_the_signature(form, request):
    if form in ("an X on the line", "rounded_box"):
        request.applymarker(known_fault("an X near the name stays, or a rounded corner"))
    page = sheet(signed())
    assert length_of(printed(page, form)) == pytest.approx(length_of(page), abs=2)


@pytest.mark.parametrize("form", FORMS)
def test_an_empty_form_is_blank(form, request):
    if form == "rounded_box":
        request.applymarker(known_fault("its corners are taken for marks, and are too_simple"))
    assert defect_of(printed(sheet(), form)) is Reason.BLANK


def test_a_headline_stays_with_the_letters_that_hang_from_it():
    x, turn = np.arange(0, 420, 6), np.linspace(0, 4.5, 30)
    strokes = [x + 1j * (x / 60 + 1.5 * np.sin(x / 50))]
    for left in range(20, 390, 55):
        strokes.append(left + 30 + 2 * turn - 19j * turn)
        strokes.append(left + 12 + 17 * np.cos(turn) - 1j * (42 + 22 * np.sin(turn)))
    assert read_scan(saved(penned(*strokes))).ink.darkness[:14].any(axis=0).mean() > 0.95


def test_neat_characters_of_one_height_are_not_type():
    along, rng = np.linspace(0, 1, 12), np.random.default_rng(0)
    ends = np.array([(28 + 80j, 0), (28 + 80j, 55), (5 + 60j, 50 + 25j)])
    strokes = [
        left + start + (end - start) * (along + 0.05j * np.sin(3 * along))
        for left in range(0, 450, 95)
        for start, end in ends + rng.normal(0, 3, (3, 4)).view(complex)
    ]
    assert length_of(penned(*strokes)) > 420


def test_a_pale_pen_dithered_on_pure_white_is_read_whole():
    page = np.where(signed() < 0.8 * np.median(signed()), 150, 255).astype(np.uint8)
    dithered = Image.fromarray(page).convert("1")
    assert length_of(dithered) == pytest.approx(length_of(page), rel=0.05)
