"""Secrets are stored only as hashes."""

import hashlib
import os
from functools import cache
from secrets import token_urlsafe

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id


def hash_password(password: str) -> str:
    # OWASP's least setting for Argon2id.
    hasher = Argon2id(salt=os.urandom(16), length=32, iterations=2, lanes=1, memory_cost=19 * 1024)
    return hasher.derive_phc_encoded(password.encode())


def password_matches(password: str, stored: str | None) -> bool:
    """Takes as long when there is no hash, so that timing does not tell which names exist."""
    try:
        Argon2id.verify_phc_encoded(password.encode(), stored or _dummy_hash())
    except InvalidKey:
        return False
    return True


def digest_of(secret: str) -> str:
    """For long random secrets, which need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _dummy_hash() -> str:
    return hash_password(token_urlsafe())
