"""A few steps of the command that makes the shipped weights."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import matplotlib
import numpy as np
import onnxruntime

from inkgate.training.lettering import Fonts
from inkgate.training.pages import Press

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def test_training_lowers_the_loss_and_writes_a_network_that_the_engine_can_run(tmp_path):
    output = tmp_path / "pen_finder.onnx"
    command = [sys.executable, "-m", "inkgate.training", FONTS, output, "--steps", "40"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    losses = [float(line.split()[-1]) for line in lines]
    assert np.mean(losses[-10:]) < np.mean(losses[:10])

    blank = {"darkness": np.zeros((1, 3, 48, 80), np.float32)}
    assert onnxruntime.InferenceSession(output).run(None, blank)[0].shape == (1, 2, 48, 80)


def test_the_same_seed_draws_the_same_pages():
    one, other = (Press(Fonts(FONTS), np.random.default_rng(3)) for _ in range(2))
    for _ in range(5):
        assert np.array_equal(one.crop().seen, other.crop().seen)


def test_the_shipped_weights_are_under_a_megabyte():
    assert len((files("inkgate.signature.cleaning") / "pen_finder.onnx").read_bytes()) < 10**6
