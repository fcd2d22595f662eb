"""A private certificate authority for the servers' TLS."""

import ipaddress
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from inkgate.runtime.files import write_private

_AUTHORITY = "inkgate private CA"
_AUTHORITY_LIFE = timedelta(days=20 * 365)
_SERVER_LIFE = timedelta(days=2 * 365)

Key = ec.EllipticCurvePrivateKey


class Authority:
    """An authority that is kept in a folder, so station files outlast servers' certificates."""

    def __init__(self, folder: Path) -> None:
        key_file, certificate_file = folder / "ca.key", folder / "ca.pem"
        if not certificate_file.exists():
            key = ec.generate_private_key(ec.SECP256R1())
            signs_certificates = x509.KeyUsage(
                digital_signature=False,
                content_commitment=False,
                key_encipherment=False,
                data_encipherment=False,
                key_agreement=False,
                key_cert_sign=True,
                crl_sign=True,
                encipher_only=False,
                decipher_only=False,
            )
            draft = (
                _draft(_AUTHORITY, key, key, _AUTHORITY_LIFE)
                .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
                .add_extension(signs_certificates, critical=True)
            )
            write_private(key_file, _key_pem(key))
            write_private(certificate_file, _signed_pem(draft, key))
        loaded = serialization.load_pem_private_key(key_file.read_bytes(), None)
        assert isinstance(loaded, Key)
        self._key = loaded
        self.certificate = certificate_file.read_text()

    def issue(self, folder: Path, names: Sequence[str]) -> None:
        """Writes server.pem, server.key and ca.pem."""
        key = ec.generate_private_key(ec.SECP256R1())
        draft = (
            _draft(names[0], key, self._key, _SERVER_LIFE)
            .add_extension(x509.SubjectAlternativeName(map(_host, names)), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        )
        write_private(folder / "server.key", _key_pem(key))
        write_private(folder / "server.pem", _signed_pem(draft, self._key))
        write_private(folder / "ca.pem", self.certificate)


def _draft(name: str, key: Key, signer: Key, life: timedelta) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)  # kiosks' clocks drift
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _AUTHORITY)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + life)
        # From Python 3.13, clients insist on both identifiers.
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False
        )
    )


def _host(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())


def _signed_pem(draft: x509.CertificateBuilder, signer: Key) -> str:
    return draft.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def _key_pem(key: Key) -> str:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()
