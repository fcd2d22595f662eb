"""The client that a station's software imports. It needs neither OpenCV nor NumPy."""

from inkgate.errors import Forbidden, Refusal
from inkgate.protocol.messages import Reply
from inkgate.station.client import NoAnswer, Station
from inkgate.vocabulary import Outcome, Purpose, Reason, Rectangle, Review, Risk

__all__ = [
    "Forbidden",
    "NoAnswer",
    "Outcome",
    "Purpose",
    "Reason",
    "Rectangle",
    "Refusal",
    "Reply",
    "Review",
    "Risk",
    "Station",
]
