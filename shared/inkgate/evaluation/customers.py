"""People to put through the stack, for the demo and for load runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.synthetic import Writer, as_png

_LEAST_GENUINE = 10
_SYNTHETIC_FILES = 24


@dataclass(frozen=True)
class Customer:
    """Each file is made or read when it is asked for, and is given once."""

    genuine: Iterator[bytes]
    forged: Iterator[bytes]


def customers(corpus: Path | None) -> Iterator[Customer]:
    """Returns an endless supply: synthetic writers, or the corpus's over and over."""
    if corpus is None:
        return map(_synthetic, count())
    writers = [each for each in read_corpus(corpus).writers if len(each.genuine) >= _LEAST_GENUINE]
    if len(writers) < 2:
        raise Refusal(f"{corpus} needs two writers with {_LEAST_GENUINE} genuine signatures each.")
    return (
        Customer(map(Path.read_bytes, writer.genuine), map(Path.read_bytes, writer.forged))
        for writer in cycle(writers)
    )


def _synthetic(seed: int) -> Customer:
    writer, numbers = Writer(seed), range(_SYNTHETIC_FILES)
    return Customer(
        map(as_png, map(writer.sign, numbers)), map(as_png, map(writer.imitation, numbers))
    )
