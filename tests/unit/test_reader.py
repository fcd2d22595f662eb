import os
import signal
import threading
import time

import psutil
import pytest

from inkgate.runtime import reader
from inkgate.runtime.reader import Readers
from inkgate.signature import read_scan
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle
from support import costly, slips
from support.servers import eventually

SLIP = slips.genuine(0)


@pytest.fixture(scope="module")
def readers():
    return Readers()


def reading_processes(readers):
    return psutil.Process(readers._forker.pid).children()


def refusal_of(readers, file):
    with pytest.raises(InvalidCapture) as refusal:
        readers.read(file)
    return refusal.value


def test_the_child_gives_what_the_engine_gives(readers):
    for field in (None, Rectangle(0, 0, 0.9, 1)):
        assert readers.read(SLIP, field) == read_scan(SLIP, field).to_bytes()
    assert refusal_of(readers, b"Dear sir").reason is Reason.UNREADABLE
    assert len(reading_processes(readers)) == 1


@pytest.mark.parametrize(
    ("file", "limit", "value", "cause"),
    [
        (costly.SLOW_PDF, "MAX_CPU_SECONDS", 0.5, "seconds"),
        (costly.GREEDY_PDF, "MAX_MEMORY_BYTES", 250 * 2**20, "memory"),
    ],
    ids=["time", "memory"],
)
def test_a_costly_file_is_too_large_and_the_next_is_read(
    readers, monkeypatch, file, limit, value, cause
):
    with monkeypatch.context() as patch:
        patch.setattr(reader, limit, value)
        refusal = refusal_of(readers, file)
    assert (refusal.reason, cause in refusal.detail) == (Reason.TOO_LARGE, True)
    eventually(lambda: reading_processes(readers) == [])
    assert readers.read(SLIP) == read_scan(SLIP).to_bytes()


def test_a_file_is_not_blamed_when_its_reader_is_held_up_and_killed(readers, monkeypatch):
    expected = readers.read(SLIP)
    monkeypatch.setattr(reader, "MAX_CPU_SECONDS", 0.5)
    (process,) = reading_processes(readers)
    process.suspend()
    threading.Timer(0.8, process.kill).start()
    assert readers.read(SLIP) == expected


def test_readers_come_back_after_all_their_processes_were_killed(readers):
    expected = readers.read(SLIP)
    for process in reading_processes(readers):
        process.kill()
    os.kill(readers._forker.pid, signal.SIGKILL)
    readers._forker.wait()
    time.sleep(0.1)
    assert readers.read(SLIP) == expected
