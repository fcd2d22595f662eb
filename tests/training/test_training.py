"""A few steps of the command that makes the shipped weights."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import torch

from inkgate.signature.cleaning import pen_finder
from inkgate.signature.sessions import session
from inkgate.training.export import quantised
from inkgate.training.fitting import fit
from inkgate.training.folding import folded
from inkgate.training.lettering import Fonts
from inkgate.training.network import Network
from inkgate.training.pages import CropSource

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def test_a_few_steps_on_one_page_lower_the_loss():
    rng = np.random.default_rng(0)
    crop = CropSource(Fonts(FONTS), rng).crop()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    first, *_, last = fit(Network(), SimpleNamespace(crop=lambda: crop), 40, rng)
    assert last < 0.9 * first


def test_the_command_writes_a_network_that_the_engine_can_run(tmp_path):
    output = tmp_path / "pen_finder.onnx"
    command = [sys.executable, "-m", "inkgate.training", FONTS, output, "--steps", "3"]
    subprocess.run(command, check=True, capture_output=True)
    blank = {"darkness": np.zeros((1, 48, 80, 3), np.uint8)}
    assert session(output.read_bytes()).run(None, blank)[0].size == 2 * 48 * 80


def test_the_folded_network_gives_the_chances_of_the_plain_one(monkeypatch):
    torch.manual_seed(0)
    network, source = Network(), CropSource(Fonts(FONTS), np.random.default_rng(0))
    torch.nn.init.normal_(network.answer.weight)
    plain, page = quantised(network, source, 12), source.crop().seen
    monkeypatch.setattr(
        pen_finder, "load_network", lambda: session(folded(plain).SerializeToString())
    )
    monkeypatch.setattr(pen_finder, "BARE", -1)

    found = pen_finder.find_pen(page)

    darkness = {"darkness": page.transpose(2, 0, 1)[None] / np.float32(255)}
    chances = 255 / (1 + np.exp(-session(plain.SerializeToString()).run(None, darkness)[0][0]))
    assert np.abs(chances - [found.pen, found.other]).mean() < chances.std() / 20


def test_the_same_seed_draws_the_same_pages():
    one, other = (CropSource(Fonts(FONTS), np.random.default_rng(3)) for _ in range(2))
    for _ in range(5):
        assert np.array_equal(one.crop().seen, other.crop().seen)


def test_the_shipped_weights_are_under_a_megabyte():
    assert len((files("inkgate.signature.cleaning") / "pen_finder.onnx").read_bytes()) < 10**6
