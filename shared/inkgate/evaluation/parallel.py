"""Work spread over every core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from inkgate.runtime.process import tune_process

Item = TypeVar("Item")
Result = TypeVar("Result")

# Given results as they come, a title and how many to expect, it passes them on.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]

_work: Callable[[Any], Any]


def quietly(results: Iterable[Result], title: str, total: int) -> Iterable[Result]:
    return results


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], title: str, progress: Progress
) -> list[Result]:
    """Returns each item's result, in order. `work` is sent to each process once, and may be big."""
    # Forking would copy locks that the progress bar's thread holds.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(mp_context=context, initializer=_start, initargs=(work,)) as pool:
        try:
            return list(progress(pool.map(_run, items), title, len(items)))
        finally:
            pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _end_with(parent: BaseProcess) -> None:
    """Exits when the parent does. A pool's processes otherwise outlive one that was killed."""
    parent.join()
    os._exit(1)


def _run(item: object) -> Any:
    return _work(item)
