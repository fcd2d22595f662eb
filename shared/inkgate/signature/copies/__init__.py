"""The check for copies, which runs whichever matcher gives the score."""

from inkgate.signature.copies.check import is_copy
from inkgate.signature.copies.fingerprints import fingerprint

__all__ = ["fingerprint", "is_copy"]
