"""Sealing a capture with PyCryptodome, for the distribution that has only the client.

`cryptography`, which the services use, is 16 MB, and has no wheel for 32-bit Windows.
"""

from Cryptodome.Protocol import DH, HPKE

from inkgate.protocol.topology import SEALED


def seal(body: bytes, key: bytes) -> bytes:
    receiver = DH.import_x25519_public_key(key)
    sender = HPKE.new(receiver_key=receiver, aead_id=HPKE.AEAD.AES256_GCM, info=SEALED)
    return b"".join([SEALED, key, sender.enc, sender.seal(body)])
