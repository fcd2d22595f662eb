"""Writers to tune on, and writers to report on."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TypeVar

Item = TypeVar("Item")


class Half(StrEnum):
    ALL = "all"
    TUNING = "tuning"
    HELD_OUT = "held-out"

    def of(self, writers: Sequence[Item]) -> Sequence[Item]:
        """Returns alternate writers: a corpus's first and last are often collected differently."""
        if self is Half.ALL:
            return writers
        return writers[0 if self is Half.TUNING else 1 :: 2]
