"""This installation's certificate authority. Running the module makes it if it is missing."""

import secrets
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from filelock import FileLock

from agent.base.errors import Failure
from agent.base.home import Home

KEY_FILE = "mitmproxy-ca.pem"  # Where mitmproxy looks for the key and its certificate.
LIFETIME = timedelta(days=3650)
CLOCK_SLACK = timedelta(days=2)

_PEM = serialization.Encoding.PEM


def ensure(home: Home) -> None:
    """Make the authority unless there is one, and publish its certificate as `home.ca_cert`."""
    key_file = home.ca_dir / KEY_FILE
    try:
        home.ca_dir.mkdir(mode=0o700, exist_ok=True)
        with FileLock(home.ca_dir / "lock", mode=0o600):
            if not key_file.exists():
                home.write(key_file, _new_authority())
            key_file.chmod(0o600)
            pem = key_file.read_bytes()
            serialization.load_pem_private_key(pem, password=None)
            home.write(
                home.ca_cert, x509.load_pem_x509_certificate(pem).public_bytes(_PEM).decode()
            )
    except OSError as error:
        raise Failure(f"Cannot keep a certificate in {home.ca_dir}: {error.strerror}.") from error
    except ValueError as error:
        raise Failure(
            f"{key_file} is damaged; run `personal-searcher setup --undo`, "
            f"then delete {home.ca_dir} to get a new certificate."
        ) from error


def _new_authority() -> str:
    # The key signs every handshake, and P-256 signs far quicker than mitmproxy's default, RSA.
    key = ec.generate_private_key(ec.SECP256R1())
    # Certificate stores confuse two authorities of the same name.
    name = x509.Name.from_rfc4514_string(f"CN=Personal Searcher {secrets.token_hex(4)}")
    now = datetime.now(UTC)
    signs_certificates = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=True,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - CLOCK_SLACK)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return (secret + certificate.public_bytes(_PEM)).decode()


if __name__ == "__main__":
    try:
        ensure(Home.locate())
    except Failure as failure:
        raise SystemExit(str(failure)) from None
