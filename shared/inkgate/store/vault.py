"""Each subject's data is sealed with its own key, which is stored under the master key."""

import hmac
import os
from collections.abc import Callable
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from inkgate.errors import Outage
from inkgate.runtime.files import write_private

_NONCE_BYTES = 12


class WrongKey(Outage):
    """Stops a start-up. A running worker waits, as for any outage, until the key is back."""


class SubjectKey:
    """AES-256-GCM. Without this key, whatever it sealed is noise, wherever a copy lies."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    def seal(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)


class Vault:
    """The key file has a master key on each line. The first wraps; any of them unwraps."""

    def __init__(self, key_file: Path) -> None:
        self.key_file = key_file

    def add_master_key(self) -> None:
        older = self.key_file.read_text() if self.key_file.exists() else ""
        write_private(self.key_file, f"{Fernet.generate_key().decode()}\n{older}")

    def new_wrapped_key(self) -> bytes:
        return self._masters().encrypt(AESGCM.generate_key(256))

    def unwrap(self, wrapped: bytes) -> SubjectKey:
        return SubjectKey(self._unwrapped(wrapped))

    def digest(self, wrapped: bytes) -> Callable[[str], str]:
        """HMAC-SHA-256 under that key: without it, nobody can test a guess at the text."""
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
        # Read at each use, so that running services follow a rotation.
        try:
            return MultiFernet(Fernet(key) for key in self.key_file.read_bytes().split())
        except (OSError, ValueError) as error:
            raise WrongKey(
                f"The master key file {self.key_file} cannot be used ({error}). Put it back from "
                "its backup, or name it in INKGATE_KEY_FILE."
            ) from None
