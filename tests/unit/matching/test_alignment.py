import cv2
import numpy as np
import pytest

from inkgate.signature import Ink, align


@pytest.mark.parametrize(("quarter_turns", "scale"), [(0, 1), (1, 0.7), (2, 2.5)])
def test_a_turned_and_resized_signature_is_laid_on_its_original(references, quarter_turns, scale):
    turned = np.ascontiguousarray(np.rot90(references[2].darkness, quarter_turns))
    laid, (probe,) = align(references, [Ink(cv2.resize(turned, None, fx=scale, fy=scale))])
    assert probe.nearest == 2
    paper = np.asarray(laid[2].darkness < 64, np.uint8)
    gaps = cv2.distanceTransform(paper, cv2.DIST_L2, 3)[probe.ink.darkness >= 64]
    assert gaps.mean() < 0.01 * paper.shape[1]
