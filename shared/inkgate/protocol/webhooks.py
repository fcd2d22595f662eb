"""Signing a message as https://www.standardwebhooks.com specifies."""

import base64
import binascii
import hmac
from collections.abc import Sequence

_KEY_BYTES = range(24, 65)
_FORM = "must be whsec_ and then 24 to 64 random bytes in base64"


def keys_in(secrets: str) -> list[bytes]:
    """Decodes the secrets. Spaces part several, while a receiver changes over to a new one."""
    try:
        keys = [
            base64.b64decode(secret.removeprefix("whsec_"), validate=True)
            for secret in secrets.split()
        ]
    except binascii.Error:
        raise ValueError(_FORM) from None
    if not keys or any(len(key) not in _KEY_BYTES for key in keys):
        raise ValueError(_FORM)
    return keys


def signed_headers(keys: Sequence[bytes], id_: str, seconds: int, body: bytes) -> dict[str, str]:
    content = f"{id_}.{seconds}.".encode() + body
    signatures = (base64.b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": id_,
        "webhook-timestamp": str(seconds),
        "webhook-signature": " ".join(f"v1,{each}" for each in signatures),
    }
