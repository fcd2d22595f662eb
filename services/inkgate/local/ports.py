"""Free loopback ports, which stay the same across restarts because station files name them."""

import json
import random
import socket
from pathlib import Path

from inkgate.runtime.files import write_private

# Below the range that systems hand to outgoing connections, which could take one mid-restart.
_CHOICES = range(20_000, 32_000)


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


class Ports:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._ports: dict[str, int] = json.loads(file.read_text()) if file.exists() else {}

    def claim(self, name: str, preferred: int | None = None) -> int:
        others = {port for other, port in self._ports.items() if other != name}
        candidates = [self._ports.get(name), preferred, *random.sample(_CHOICES, 200)]
        port = next(each for each in candidates if each and each not in others and is_free(each))
        self._ports[name] = port
        write_private(self._file, json.dumps(self._ports))
        return port
