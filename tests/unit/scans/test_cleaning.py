import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inkgate.evaluation import scenes
from inkgate.signature.gate import assess
from inkgate.signature.scan import Scan, read_scan
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle
from unit.scans.pages import (
    WRITERS,
    defect_of,
    ink_of,
    likeness,
    paper,
    resized,
    saved,
    signed,
    tight,
)

# With no printed line to show the angle, skew is the matcher's to find.
UNDONE = [name for name in scenes.CLUTTER if name not in ("skew", "busy_counter")]


def two_signatures(width, height, across, down):
    page = paper(height, width)
    for writer, (left, top) in zip(WRITERS, [(40, 40), (across, down)], strict=False):
        ink = tight(signed(writer))
        ink = cv2.convertScaleAbs(ink, alpha=page[0, 0] / np.median(signed(writer)))
        page[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return page


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("scene", UNDONE)
def test_clutter_is_cleaned_away(scene, writer):
    page = scenes.CLUTTER[scene](signed(writer), np.random.default_rng(writer))
    scan = read_scan(saved(page, "JPEG", quality=85))
    assert likeness(scan.ink, ink_of(signed(writer))) > 0.9
    assert assess(scan).defect is None


@pytest.mark.parametrize("scene", [scenes.signing_line, scenes.box])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_skewed_form_is_levelled_by_its_lines(scene, writer):
    rng = np.random.default_rng(writer)
    page = scenes.skew(scene(signed(writer), rng), rng)
    assert likeness(ink_of(page), ink_of(signed(writer))) > 0.9


def test_strokes_that_cross_a_line_stay_joined():
    page = paper(300, 500)
    cv2.ellipse(page, (250, 150), (60, 100), 20, 0, 360, 80, 3, cv2.LINE_AA)
    page[150:153, 20:480] = 20
    darkness = ink_of(page).darkness
    assert darkness.shape[1] < 150
    assert cv2.connectedComponents((darkness > 128).view(np.uint8))[0] == 2  # paper, and one ring


def test_a_writers_own_underline_stays():
    page = np.pad(tight(signed()), 60, constant_values=np.median(signed()))
    height, width = page.shape
    x = np.arange(40, width - 40)
    bowed = np.c_[x, height - 45 - 4 * np.sin(x / width * np.pi)]
    cv2.polylines(page, [(bowed * 16).astype(np.int32)], False, int(page.min()), 2, cv2.LINE_AA, 4)
    ink = ink_of(page).darkness
    assert ink[-8:].any(axis=0).mean() > 0.95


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
def test_an_unsigned_form_is_never_taken_for_a_signature(scene):
    page = scenes.CLUTTER[scene](paper(300, 600), np.random.default_rng(1))
    assert defect_of(page) in (Reason.BLANK, Reason.TOO_SIMPLE)


@pytest.mark.parametrize(
    "layout", [(1900, 400, 1150, 40), (800, 900, 40, 500), (2480, 3508, 1500, 2800)]
)
def test_two_signatures_need_a_field(layout):
    page = two_signatures(*layout)
    with pytest.raises(InvalidCapture) as caught:
        read_scan(saved(page))
    assert caught.value.reason is Reason.SEVERAL_SIGNATURES

    width, height, left, top = layout
    field = Rectangle((left - 30) / width, (top - 30) / height, 1, 1)
    assert likeness(read_scan(saved(page), field).ink, ink_of(signed(2))) > 0.97


def beside(left, right, gap):
    page = paper(max(len(left), len(right)) + 80, left.shape[1] + gap + right.shape[1] + 80)
    page[40 : 40 + len(left), 40 : 40 + left.shape[1]] = left
    page[40 : 40 + len(right), -40 - right.shape[1] : -40] = right
    return page


def test_a_small_signature_beside_a_large_one_is_not_passed_over():
    tall = cv2.resize(tight(signed()), (900, 600))
    low = cv2.erode(cv2.resize(tight(signed(2)), (560, 110)), np.ones((3, 3)))
    with pytest.raises(InvalidCapture, match="several"):
        read_scan(saved(beside(tall, low, 1000)))


def test_two_large_round_signatures_are_not_two_characters():
    def scrawl(seed):
        strokes = np.random.default_rng(seed).integers(400, size=(1, 12, 2))
        return cv2.polylines(paper(400, 400), list(strokes), False, 50, 2, cv2.LINE_AA)

    with pytest.raises(InvalidCapture, match="several"):
        read_scan(saved(beside(scrawl(1), scrawl(2), 400)))


def test_two_characters_set_well_apart_are_one_signature():
    page = paper(300, 600)
    for left, seed in ((80, 1), (370, 2)):
        strokes = np.random.default_rng(seed).integers(140, size=(5, 3, 2)) + np.array([left, 80])
        cv2.polylines(page, list(strokes), False, 50, 3, cv2.LINE_AA)
    assert read_scan(saved(page)).length > 400


@pytest.mark.parametrize("form", ["1", "P"])
def test_a_dithered_scan_is_read(form):
    dithered = Image.fromarray(signed()).convert("RGB").convert(form)
    assert likeness(read_scan(saved(dithered)).ink, ink_of(signed())) > 0.93


@pytest.mark.parametrize("page", [signed(), paper(50, 50)])
def test_a_scan_crosses_the_broker_small_and_whole(page):
    scan = read_scan(saved(page))
    assert len(scan.to_bytes()) < 16_000
    assert assess(Scan.from_bytes(scan.to_bytes())) == assess(scan)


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
