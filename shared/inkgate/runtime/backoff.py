"""How long to pause between tries."""

import random
from collections.abc import Iterator


def backoff() -> Iterator[float]:
    """Yields pauses that grow to a few seconds, with jitter so a fleet does not return at once."""
    pause = 0.1
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, 3)
