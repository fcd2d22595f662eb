"""A station for scanners that can only save files into a folder."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from inkgate.errors import Outage
from inkgate.protocol.messages import Reply
from inkgate.runtime.files import replacing, scan_in
from inkgate.station.client import Station
from inkgate.vocabulary import Outcome, Purpose, Reason

OUTCOME_SUFFIX = ".outcome.json"

# A file is taken to be complete once it has stood still. One that then proves unreadable gets
# longer, since a scanner may pause in mid-page.
SETTLING_SECONDS = 0.5
UNREADABLE_SECONDS = 15
_NOT_SCANS = (OUTCOME_SUFFIX, ".tmp", ".part", ".partial", "thumbs.db", "desktop.ini", "~")
_NAMING = "name it verify/SUBJECT/ANY.png or verify__SUBJECT__ANY.png, or likewise with enrol"


def read_name(file: Path) -> tuple[Purpose, str] | None:
    """Returns the purpose and the subject that a path within the watched folder names."""
    parts = file.parts[:2] if len(file.parts) == 3 else tuple(file.stem.split("__")[:2])
    if len(parts) < 2 or parts[0].lower() not in list(Purpose):
        return None
    return Purpose(parts[0].lower()), unquote(parts[1])


class FolderWatch:
    """Submits a folder's scans. It moves and deletes none: an outcome file marks each as done."""

    def __init__(self, folder: Path, station: Station, say: Callable[[str], None]) -> None:
        self._folder = folder
        self._prefix = os.path.join(folder, "")  # noqa: PTH118 (a Path drops the last separator)
        self._station = station
        self._say = say
        self._first_seen: dict[str, float] = {}
        self._unreadable: set[str] = set()
        self._done: set[str] = set()

    def forever(self) -> Iterator[tuple[Path, Reply]]:
        while True:
            try:
                yield from self.poll()
            except (Outage, OSError) as trouble:
                self._say(f"{trouble} The scans stay where they are, and will be sent.")
                time.sleep(1)
            time.sleep(0.1)

    def poll(self) -> Iterator[tuple[Path, Reply]]:
        scans = {capture_id: file for _, capture_id, file in sorted(self._scans(self._folder))}
        now = time.monotonic()
        self._first_seen = {each: self._first_seen.get(each, now) for each in scans}
        self._done &= scans.keys()
        self._unreadable &= scans.keys()
        for capture_id, file in scans.items():
            if capture_id in self._done:
                continue
            try:
                reply = self._attend(Path(file), capture_id, now - self._first_seen[capture_id])
            except FileNotFoundError:
                continue
            if reply:
                yield Path(file), reply

    def _attend(self, file: Path, capture_id: str, still_for: float) -> Reply | None:
        outcome_file = file.with_name(file.name + OUTCOME_SUFFIX)
        if outcome_file.exists():
            if capture_id in outcome_file.read_text(errors="replace"):
                self._done.add(capture_id)
                return None
            # It answers an earlier scan under the same name, and so another customer.
            outcome_file.unlink()
        second_try = capture_id in self._unreadable
        if still_for < (UNREADABLE_SECONDS if second_try else SETTLING_SECONDS):
            return None
        reply = self._submit(file, capture_id)
        if reply.outcome is Outcome.BUSY:
            # The scans after it would be turned away too, or overtake it.
            raise Outage("inkgate is busy, or this station is past its limit.")
        if self._capture_id(str(file), file.stat()) != capture_id:
            return None
        if reply.reason is Reason.UNREADABLE and not second_try:
            self._unreadable.add(capture_id)
            return None
        with replacing(outcome_file, file.stat().st_mode & 0o666) as written:
            written.write(reply.model_dump_json(indent=2).encode())
        self._done.add(capture_id)
        return reply

    def _submit(self, file: Path, capture_id: str) -> Reply:
        def invalid(reason: Reason, detail: str) -> Reply:
            return Reply(
                capture_id=capture_id, outcome=Outcome.INVALID, reason=reason, detail=detail
            )

        named = read_name(file.relative_to(self._folder))
        if named is None:
            return invalid(Reason.BAD_SUBJECT, _NAMING)
        try:
            scan = scan_in(file)
        except PermissionError as error:
            return invalid(Reason.UNREADABLE, f"the file cannot be read: {error.strerror}")
        return self._station.submit(*named, scan, capture_id=capture_id)

    def _scans(self, folder: Path | str) -> Iterator[tuple[int, str, str]]:
        """Yields each scan's time, capture id and path. Links are not followed."""
        for entry in list(os.scandir(folder)):
            if entry.name.startswith(".") or entry.name.lower().endswith(_NOT_SCANS):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from self._scans(entry.path)
            elif entry.is_file(follow_symlinks=False):
                facts = entry.stat()
                yield facts.st_mtime_ns, self._capture_id(entry.path, facts), entry.path

    def _capture_id(self, path: str, facts: os.stat_result) -> str:
        """Returns an id that is the same after a restart, and new once the file changes."""
        name = path.removeprefix(self._prefix)
        identity = os.fsencode(f"{name} {facts.st_size} {facts.st_mtime_ns}")
        return hashlib.sha256(identity).hexdigest()[:32]
