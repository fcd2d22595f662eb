"""`inkgate-station`: the watched folder, for a machine that has only the client."""

import argparse
import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.station.client import Station
from inkgate.station.watch import FolderWatch


def main() -> None:
    parser = argparse.ArgumentParser("inkgate-station", description="An inkgate station.")
    watch = parser.add_subparsers(dest="command", required=True).add_parser(
        "watch", help="Submit each scan that appears in a folder, and write its outcome beside it."
    )
    watch.add_argument("folder", type=Path)
    watch.add_argument(
        "--station", required=True, help="The file that `inkgate station add` wrote."
    )
    given = parser.parse_args()
    if not given.folder.is_dir():
        parser.error(f"{given.folder} is not a folder")
    say = partial(print, file=sys.stderr)
    try:
        with Station.load(given.station) as station, suppress(KeyboardInterrupt):
            say("Watching. Ctrl-C stops it.")
            for file, reply in FolderWatch(given.folder, station, say).forever():
                print(json.dumps({"file": str(file), **reply.model_dump()}), flush=True)
    except Refusal as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main()
