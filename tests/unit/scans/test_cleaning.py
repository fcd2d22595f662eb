import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
import scenes
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inkgate.signature.gate.assessment import assess
from inkgate.signature.pictures.removed import KEPT, REMOVED
from inkgate.signature.reading import read_scan
from inkgate.signature.scan import Scan
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle
from unit.scans.pages import (
    OVERPRINTED,
    TURNED,
    WRITERS,
    beside,
    defect_of,
    ink_of,
    known_fault,
    likeness,
    paper,
    penned,
    resized,
    saved,
    signed,
    tight,
)

# The others turn the signature or leave scraps on it, so test_only_handwriting.py judges them.
UNDONE = [name for name in scenes.CLUTTER if name not in OVERPRINTED + TURNED]


def two_signatures(width, height, across, down):
    page = paper(height, width)
    for writer, (left, top) in zip(WRITERS, [(40, 40), (across, down)], strict=False):
        ink = tight(signed(writer))
        ink = cv2.convertScaleAbs(ink, alpha=page[0, 0] / np.median(signed(writer)))
        page[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return page


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("scene", UNDONE)
def test_clutter_is_cleaned_away(scene, writer, request):
    if (scene, writer) == ("dotted_line", 1):
        request.applymarker(known_fault("part of a line that runs along the strokes stays"))
    page = scenes.CLUTTER[scene](signed(writer), np.random.default_rng(writer))
    scan = read_scan(saved(page, "JPEG", quality=85))
    assert likeness(scan.ink, ink_of(signed(writer))) > 0.9
    assert assess(scan).defect is None


@pytest.mark.parametrize("scene", [scenes.caption, scenes.signing_line])
def test_what_was_taken_away_is_pictured(scene):
    picture = read_scan(saved(scene(signed(), np.random.default_rng(0)))).picture
    colours = {colour for _, colour in Image.open(io.BytesIO(picture)).convert("RGB").getcolors()}
    assert {KEPT, REMOVED} <= colours
    assert read_scan(saved(signed())).picture is None


@known_fault("arcs of the stamp's rings stay")
def test_colour_tells_a_stamp_from_the_pen_under_it():
    page = scenes.margin(signed(), np.random.default_rng(0))
    stamped = scenes.stamp(signed(), np.random.default_rng(0))
    red_on_blue = np.dstack([page, stamped, stamped // 2 + 120])
    assert likeness(ink_of(red_on_blue), ink_of(signed())) > 0.95


@known_fault("a few pixels of the line stay on each side of a perfect ellipse")
def test_strokes_that_cross_a_line_stay_joined():
    page = paper(300, 500)
    cv2.ellipse(page, (250, 150), (60, 100), 20, 0, 360, 80, 3, cv2.LINE_AA)
    page[150:153, 20:480] = 20
    darkness = ink_of(page).darkness
    assert darkness.shape[1] < 150
    assert cv2.connectedComponents((darkness > 128).view(np.uint8))[0] == 2  # paper, and one ring


@known_fault("an underline that bows by 4 pixels in 500 is taken for a printed line")
def test_a_writers_own_underline_stays():
    page = np.pad(tight(signed()), 60, constant_values=np.median(signed()))
    height, width = page.shape
    x = np.arange(40, width - 40)
    bowed = np.c_[x, height - 45 - 4 * np.sin(x / width * np.pi)]
    cv2.polylines(page, [(bowed * 16).astype(np.int32)], False, int(page.min()), 2, cv2.LINE_AA, 4)
    ink = ink_of(page).darkness
    assert ink[-8:].any(axis=0).mean() > 0.95


def test_a_sweep_under_a_name_stays():
    along = np.linspace(0, 1, 40)
    name, line = tight(signed()), tight(penned(450 * along + 45j * np.sin(2.6 * along)))
    page = beside(name.T, line.T, 10).T
    assert read_scan(saved(page)).ink.darkness[-44:].any(axis=0).mean() > 0.8


@pytest.mark.parametrize("scale", [2 / 3, 2, 4])
def test_resolution_does_not_change_the_ink(scale):
    ink = ink_of(resized(signed(), scale))
    assert likeness(ink, ink_of(signed())) > 0.97
    assert max(ink.darkness.shape) <= 513


@pytest.mark.parametrize("pen", [(20, 40, 150), (200, 30, 30), (20, 120, 60), (110, 110, 110)])
def test_ink_and_paper_colour_are_lost(pen):
    cover = np.clip(1 - signed() / np.median(signed()), 0, 1)[..., None]
    page = np.array([250, 235, 190]) + cover / cover.max() * np.subtract(pen, [250, 235, 190])
    ink, plain = ink_of(page.astype(np.uint8)), ink_of(signed())
    assert likeness(ink, plain) > 0.98
    assert ink.darkness.mean() == pytest.approx(plain.darkness.mean(), rel=0.1)


@pytest.mark.parametrize("scene", scenes.CLUTTER)
def test_an_unsigned_form_is_blank(scene, request):
    if scene == "stamp":
        request.applymarker(known_fault("bare arcs of the stamp's rings stay"))
    page = scenes.CLUTTER[scene](paper(300, 600), np.random.default_rng(1))
    assert defect_of(page) is Reason.BLANK


@pytest.mark.parametrize("layout", [(2700, 400, 1950, 40), (2480, 3508, 1500, 2800)])
def test_two_signatures_far_apart_need_a_field(layout):
    page = two_signatures(*layout)
    with pytest.raises(InvalidCapture) as caught:
        read_scan(saved(page))
    assert caught.value.reason is Reason.SEVERAL_SIGNATURES

    width, height, left, top = layout
    field = Rectangle((left - 30) / width, (top - 30) / height, 1, 1)
    scan = read_scan(saved(page), field)
    assert likeness(scan.ink, ink_of(signed(2))) > 0.97
    assert scan.place[:2] == pytest.approx((left / width, top / height), abs=0.01)


@pytest.mark.parametrize("gap", [40, 150, 400])
def test_no_word_of_a_name_is_dropped_however_wide_the_space(gap):
    words = tight(signed()), resized(tight(signed(2)), 0.5)
    assert read_scan(saved(beside(*words, gap))).length > sum(w.shape[1] for w in words) + gap - 10


def test_a_distant_crumb_is_not_part_of_the_signature():
    crumb = tight(penned(np.linspace(0, 1, 12) * 30 + 25j * np.sin(np.linspace(0, 5, 12))))
    page = beside(tight(signed()), crumb, 400)
    assert read_scan(saved(page)).length == pytest.approx(read_scan(saved(signed())).length, 0.02)


def test_two_characters_set_well_apart_are_one_signature():
    along = np.linspace(0, 1, 12)
    ends = [(10 + 100j, 110 + 112j), (62 + 135j, 55), (55 + 95j, 0 + 20j), (60 + 90j, 120 + 15j)]
    character = [start + (end - start) * (along + 0.08j * np.sin(3 * along)) for start, end in ends]
    page = penned(*character, *(stroke * 0.95 + 240 for stroke in character))
    assert read_scan(saved(page)).length > 350


@pytest.mark.parametrize("form", ["1", "P"])
def test_a_dithered_scan_is_read(form):
    dithered = Image.fromarray(signed()).convert("RGB").convert(form)
    assert likeness(read_scan(saved(dithered)).ink, ink_of(signed())) > 0.93


@pytest.mark.parametrize("page", [signed(), paper(50, 50)])
def test_a_scan_crosses_the_broker_small_and_whole(page):
    scan = read_scan(saved(page))
    assert len(scan.to_bytes()) < 16_000
    arrived = Scan.from_bytes(scan.to_bytes())
    assert assess(arrived) == assess(scan)
    assert replace(arrived, ink=None) == replace(scan, ink=None)


@given(st.integers(1, 200), st.integers(1, 200), st.integers(1, 40), st.floats(0, 1))
def test_any_image_at_all_gets_an_assessment(height, width, block, inked):
    blocks = np.random.default_rng(block).random((height, width)) > inked
    page = blocks.repeat(block, axis=1)[:, :width] * np.uint8(255)
    try:
        found = assess(read_scan(saved(page)))
    except InvalidCapture as fault:
        assert fault.reason is Reason.SEVERAL_SIGNATURES
    else:
        assert 0 <= found.quality <= 100
        assert 0 <= found.slant <= 32
