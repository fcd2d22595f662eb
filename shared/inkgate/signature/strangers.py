"""Sifting a set of samples when nobody is there to sign again."""

from collections.abc import Sequence

from inkgate.signature.ink import Ink
from inkgate.signature.samples import odd_one_out
from inkgate.vocabulary import MIN_REFERENCES


def strangers(samples: Sequence[Ink]) -> list[int]:
    """The indexes of those that do not agree with the rest."""
    rest, found = list(range(len(samples))), []
    while len(rest) >= MIN_REFERENCES:
        odd = odd_one_out([samples[index] for index in rest])
        if odd is None:
            break
        found.append(rest.pop(odd))
    return found
