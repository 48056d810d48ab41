"""The key that an arena makes for itself. It is in the store, so all its processes share it."""

import ssl
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec import Struct
from sqlmodel import Session, select

from arena.protocol.transport import PINNED_NAME, pin_of
from arena.store.database import Database
from arena.store.tables import ServerKeyRow

# A pin is trusted for what it is, so no date and no wrong clock may end it.
_VALID_FROM, _VALID_UNTIL = datetime(2000, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)


class ServerKey(Struct, frozen=True):
    private_key: bytes
    certificate: bytes

    @property
    def pin(self) -> str:
        return pin_of(ssl.PEM_cert_to_DER_cert(self.certificate.decode()))


async def server_key(database: Database) -> ServerKey:
    """The first to ask makes it."""

    def read(session: Session) -> ServerKey | None:
        row = session.exec(select(ServerKeyRow)).first()
        if row is None:
            return None
        return ServerKey(row.private_key.encode(), row.certificate.encode())

    def write(session: Session) -> ServerKey:
        if (key := read(session)) is None:
            key = new_key(PINNED_NAME)
            pems = {
                "private_key": key.private_key.decode(),
                "certificate": key.certificate.decode(),
            }
            session.add(ServerKeyRow(**pems))
        return key

    return await database.read(read) or await database.write(write)


def new_key(host: str) -> ServerKey:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID_FROM)
        .not_valid_after(_VALID_UNTIL)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private_key = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    return ServerKey(private_key, certificate.public_bytes(pem))
