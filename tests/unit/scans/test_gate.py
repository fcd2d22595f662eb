import cv2
import numpy as np
import pytest
import scenes

from inkgate.signature.gate.assessment import assess, slant_too_high
from inkgate.signature.gate.slant import erosion_counts, preprocess, slant_map, slant_measure
from inkgate.signature.ink import Ink
from inkgate.signature.reading import read_scan
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import SLANT_LIMIT
from inkgate.vocabulary import Reason
from unit.scans.pages import WRITERS, defect_of, ink_of, paper, resized, saved, signed, tight


def grainy(level):
    return np.random.default_rng(0).normal(level, 3, (300, 500)).clip(0, 255).astype(np.uint8)


def drawn(*strokes):
    page = paper(300, 500)
    return cv2.polylines(page, [np.array(stroke) for stroke in strokes], False, 40, 3, cv2.LINE_AA)


def cut_through_the_letters(page):
    strokes = np.diff(page < 0.75 * np.median(page)).sum(axis=1)
    return page[: np.convolve(strokes, np.ones(15), "same").argmax()]


SPOILT = {
    Reason.FAINT: lambda page: cv2.convertScaleAbs(page, alpha=0.17, beta=200),
    Reason.TOO_DARK: lambda page: page // 6,
    Reason.BLURRED: lambda page: cv2.GaussianBlur(page, None, max(tight(page).shape) / 75),
    Reason.TOO_SMALL: lambda page: resized(page, 70 / max(page.shape)),
    Reason.CLIPPED: cut_through_the_letters,
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("reason", SPOILT)
def test_a_spoilt_signature_gets_its_own_reason(reason, writer):
    assert defect_of(SPOILT[reason](signed(writer))) is reason


@pytest.mark.parametrize("shape", [(1, 31), (31, 1)], ids=["across", "down"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_slip_that_moved_is_blurred(writer, shape):
    assert defect_of(cv2.blur(signed(writer), shape[::-1])) is Reason.BLURRED


@pytest.mark.parametrize(("fill", "reason"), [(0.85, None), (0.5, Reason.CLIPPED)])
def test_two_cut_strokes_are_clipped_only_if_the_page_had_room_to_spare(fill, reason):
    darkness = ink_of(signed()).darkness.copy()
    darkness[:, -12:] = 0
    darkness[20:26, -12:] = darkness[-26:-20, -12:] = 255
    scan = Scan(Ink(darkness), 0.9, 0.8, 0, 650, fill, touches=(False, False, True, False))
    assert assess(scan).defect is reason


@pytest.mark.parametrize("writer", WRITERS)
def test_a_tight_crop_is_not_clipped(writer):
    assert defect_of(tight(signed(writer))) is None


@pytest.mark.parametrize(
    ("level", "reason"), [(255, Reason.BLANK), (200, Reason.BLANK), (12, Reason.TOO_DARK)]
)
def test_a_page_with_no_ink_is_blank_unless_the_lid_was_open(level, reason):
    assert defect_of(grainy(level)) is reason


@pytest.mark.parametrize(
    "strokes",
    [
        [[(100, 200), (400, 60)]],
        [[(150, 150), (190, 200), (320, 60)]],
        [[(170, 70), (330, 230)], [(330, 70), (170, 230)]],
        [[*cv2.ellipse2Poly((250, 150), (90, 70), 0, 0, 360, 5)]],
        [[(x, round(150 + 9 * np.sin(x / 25))) for x in range(120, 380)]],
    ],
    ids=["long dash", "tick", "cross", "ring", "wave"],
)
def test_a_mere_mark_is_too_simple(strokes):
    assert defect_of(drawn(*strokes)) is Reason.TOO_SIMPLE


def test_a_speck_is_blank():
    assert defect_of(drawn([(200, 150), (215, 145)])) is Reason.BLANK


@pytest.mark.parametrize("writer", WRITERS)
def test_a_marker_pen_passes_the_slant_limit_and_a_ballpoint_does_not(writer):
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))
    marker = assess(read_scan(saved(cv2.erode(signed(writer), nib))))
    assert marker.defect is None
    assert slant_measure(ink_of(signed(writer))) < SLANT_LIMIT < marker.slant


@pytest.mark.parametrize(
    ("slant", "own", "high"),
    [(19, None, False), (21, None, True), (21, 5, True), (26, 25, False), (31, 25, True)],
)
def test_slant_is_too_high_only_above_both_the_limit_and_ones_own_level(slant, own, high):
    assert slant_too_high(slant, 20, own) is high


def test_one_pass_gives_what_32_erosions_do():
    ink = ink_of(signed())
    binary, eroded = preprocess(ink), []
    for angle in np.arange(32) * np.pi / 16:
        ray = np.zeros((19, 19), np.uint8)
        for step in range(10):
            ray[9 - round(step * np.sin(angle)), 9 + round(step * np.cos(angle))] = 1
        eroded.append(cv2.erode(binary, ray, borderValue=0))
    assert (erosion_counts(binary) == np.sum(eroded, axis=(1, 2))).all()
    assert (slant_map(ink) == np.sum(eroded, axis=0)).all()
    assert slant_measure(ink) == pytest.approx(np.median(slant_map(ink)[binary > 0]), abs=1.5)


@pytest.mark.parametrize("damage", ["blur", "fading", "broad_pen"])
def test_damage_lowers_quality(damage):
    for writer in WRITERS:
        pages = signed(writer), scenes.DAMAGE[damage](signed(writer), np.random.default_rng(4))
        clean, damaged = (assess(read_scan(saved(page))).quality for page in pages)
        assert damaged < clean


@pytest.mark.parametrize(("gap", "reason"), [(20, None), (90, Reason.CLIPPED)])
def test_three_cut_strokes_are_a_shaved_letter_if_close_and_clipped_if_not(gap, reason):
    darkness, steps = np.zeros((260, 600), np.uint8), np.linspace(0, 30, 600)
    wave = np.column_stack([18 * steps + 30 * np.cos(steps), 130 + 125 * np.sin(steps)])
    cv2.polylines(darkness, [wave.astype(np.int32)], False, 255, 2)
    for row in (130 - gap, 130, 130 + gap):
        darkness[row - 6 : row + 6, -20:] = 255
    scan = Scan(Ink(darkness), 0.9, 0.8, 0, 650, 0.75, touches=(False, False, True, False))
    assert assess(scan).defect is reason
