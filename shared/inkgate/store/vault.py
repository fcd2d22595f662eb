"""Each subject's data is sealed with its own key, which is stored under the master key."""

import hmac
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Self

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from inkgate.errors import Outage
from inkgate.protocol.sealing import KEY_BYTES, Keys
from inkgate.runtime.files import write_private
from inkgate.runtime.settings import Settings

_NONCE_BYTES = 12


class WrongKey(Outage):
    """The master key is missing or wrong. It stops a start-up, and a running worker waits."""


class SubjectKey:
    """One subject's AES-256-GCM key. Destroying it makes every copy of their data unreadable."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    def seal(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


class Vault:
    """The master keys, one on each line of a file. The first wraps, and any of them unwraps."""

    def __init__(self, key_file: Path) -> None:
        self.key_file = key_file

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.key_file or settings.data_dir / "secrets" / "master.key")

    def wire_keys(self) -> Keys:
        """Returns the keys for what crosses the broker. Each derives from a master key."""
        return self._read()[1]

    def public_key(self) -> bytes:
        return next(iter(self.wire_keys()))

    def add_master_key(self) -> None:
        older = self.key_file.read_text() if self.key_file.exists() else ""
        write_private(self.key_file, f"{Fernet.generate_key().decode()}\n{older}")

    def new_wrapped_key(self) -> bytes:
        return self._masters().encrypt(AESGCM.generate_key(256))

    def unwrap(self, wrapped: bytes) -> SubjectKey:
        return SubjectKey(self._unwrapped(wrapped))

    def digest(self, wrapped: bytes) -> Callable[[str], str]:
        """Returns HMAC-SHA-256 under a wrapped key, so that nobody else can test a guess."""
        key = self._unwrapped(wrapped)
        return lambda text: hmac.digest(key, text.encode(), "sha256").hex()

    def rewrap(self, wrapped: bytes) -> bytes:
        return self._masters().encrypt(self._unwrapped(wrapped))

    def _unwrapped(self, wrapped: bytes) -> bytes:
        try:
            return self._masters().decrypt(wrapped)
        except InvalidToken:
            raise WrongKey(
                f"No key in {self.key_file} opens this store. Put back the key file that it was "
                "made with, or name that file in INKGATE_KEY_FILE."
            ) from None

    def _masters(self) -> MultiFernet:
        return self._read()[0]

    def _read(self) -> tuple[MultiFernet, Keys]:
        # Read at each use, so that running services follow a rotation.
        try:
            return _keys_in(self.key_file.read_bytes())
        except (OSError, ValueError) as error:
            raise WrongKey(
                f"The master key file {self.key_file} cannot be used ({error}). Put it back from "
                "its backup, or name it in INKGATE_KEY_FILE."
            ) from None


@lru_cache(maxsize=1)
def _keys_in(file: bytes) -> tuple[MultiFernet, Keys]:
    lines = file.split()
    seeds = [HKDF(SHA256(), KEY_BYTES, None, b"inkgate wire key").derive(line) for line in lines]
    wire = map(X25519PrivateKey.from_private_bytes, seeds)
    return MultiFernet(map(Fernet, lines)), {
        key.public_key().public_bytes_raw(): key for key in wire
    }
