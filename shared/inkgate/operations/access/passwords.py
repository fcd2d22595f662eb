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
    """Checks a password. It takes as long with no hash, so timing gives away no names."""
    try:
        Argon2id.verify_phc_encoded(password.encode(), stored or _dummy_hash())
    except InvalidKey:
        return False
    return True


def digest_of(secret: str) -> str:
    """Returns a fast hash, which is enough for a long random secret."""
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _dummy_hash() -> str:
    return hash_password(token_urlsafe())
