"""Bodies that only the services can read, since the broker writes each one to its disk.

A sealed body is a marker, the public key that it was sealed to, and HPKE's output (RFC 9180).
"""

from collections.abc import Callable, Mapping
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from inkgate.protocol.topology import SEALED

KEY_BYTES = 32
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_HEAD_BYTES = len(SEALED) + KEY_BYTES

# Each private key under its public key. The first is the one to seal to.
Keys = Mapping[bytes, X25519PrivateKey]


def seal(body: bytes, key: bytes) -> bytes:
    return SEALED + key + _SUITE.encrypt(body, X25519PublicKey.from_public_bytes(key), SEALED)


def sealed_to(body: bytes) -> bytes | None:
    return body[len(SEALED) : _HEAD_BYTES] if body.startswith(SEALED) else None


def unsealed(body: bytes, keys: Callable[[], Keys]) -> bytes:
    """Opens a sealed body. One that is plain, or that no key opens, comes back as it is."""
    if (key := sealed_to(body)) and (private := keys().get(key)):
        with suppress(InvalidTag):
            return _SUITE.decrypt(memoryview(body)[_HEAD_BYTES:], private, SEALED)
    return body
