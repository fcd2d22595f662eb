"""Which piece of writing is the signature? If two could be, nobody can say."""

from collections.abc import Sequence

from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.search import Writing
from inkgate.signature.measures import measure
from inkgate.vocabulary import InvalidCapture, Reason

# A rival has at least these shares of the signature's ink, length and height.
RIVAL_INK = 0.15
RIVAL_LENGTH = 0.3
RIVAL_HEIGHT = 0.13
RIVAL_CROSSINGS = 3  # more than a scrap of a line, a corner or a tick
MIN_RIVAL_LENGTH = 75  # pixels; smaller ones are the crumbs of a faint signature


def the_signature(pieces: Sequence[Writing]) -> Writing:
    signature = max(pieces, key=lambda piece: piece.area * _height(piece))
    if any(_rivals(piece, signature) for piece in pieces):
        detail = "The page has several separate signatures. Name the field's rectangle."
        raise InvalidCapture(Reason.SEVERAL_SIGNATURES, detail)
    return signature


def _rivals(piece: Writing, signature: Writing) -> bool:
    if piece is signature:
        return False
    # Close looks can overlap, and then find the same writing twice.
    apart = (piece.box[:2] >= signature.box[2:]).any() or (piece.box[2:] <= signature.box[:2]).any()
    return bool(
        apart
        and piece.area >= RIVAL_INK * signature.area
        and _height(piece) >= RIVAL_HEIGHT * _height(signature)
        and piece.length >= max(MIN_RIVAL_LENGTH, RIVAL_LENGTH * signature.length)
        and measure(finish(piece)).crossings >= RIVAL_CROSSINGS
    )


def _height(piece: Writing) -> int:
    return int(piece.box[3] - piece.box[1])
