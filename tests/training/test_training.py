"""A few steps of the command that makes the shipped weights."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import onnxruntime
import torch

from inkgate.training.fitting import fit
from inkgate.training.lettering import Fonts
from inkgate.training.network import Network
from inkgate.training.pages import Press

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def test_a_few_steps_on_one_page_lower_the_loss():
    rng = np.random.default_rng(0)
    crop = Press(Fonts(FONTS), rng).crop()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    first, *_, last = fit(Network(), SimpleNamespace(crop=lambda: crop), 20, rng)
    assert last < 0.9 * first


def test_the_command_writes_a_network_that_the_engine_can_run(tmp_path):
    output = tmp_path / "pen_finder.onnx"
    command = [sys.executable, "-m", "inkgate.training", FONTS, output, "--steps", "3"]
    subprocess.run(command, check=True, capture_output=True)
    blank = {"darkness": np.zeros((1, 3, 48, 80), np.float32)}
    assert onnxruntime.InferenceSession(output).run(None, blank)[0].shape == (1, 2, 48, 80)


def test_the_same_seed_draws_the_same_pages():
    one, other = (Press(Fonts(FONTS), np.random.default_rng(3)) for _ in range(2))
    for _ in range(5):
        assert np.array_equal(one.crop().seen, other.crop().seen)


def test_the_shipped_weights_are_under_a_megabyte():
    assert len((files("inkgate.signature.cleaning") / "pen_finder.onnx").read_bytes()) < 10**6
