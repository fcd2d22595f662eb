"""Invented writers, for tests, the demo and training. No real signature is behind them."""

from inkgate.evaluation.synthetic.writer import Writer, as_png

__all__ = ["Writer", "as_png"]
