"""The certificates that the bot port and the relay show."""

import logging
from pathlib import Path

import grpc
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from arena.authors.gateway.server_key import ServerKey
from arena.errors import ArenaError
from arena.settings import Settings

_log = logging.getLogger(__name__)


def relay_credentials(own: ServerKey) -> grpc.ServerCredentials:
    """Only a process that holds the arena's key gets in."""
    return grpc.ssl_server_credentials([(own.private_key, own.certificate)], own.certificate, True)


def bot_port_credentials(own: ServerKey, settings: Settings) -> grpc.ServerCredentials:
    if settings.bot_tls_cert is None or settings.bot_tls_key is None:
        return grpc.ssl_server_credentials([(own.private_key, own.certificate)])
    files = _OperatorsFiles(settings.bot_tls_cert, settings.bot_tls_key, own)
    # The stubs do not know that None stands for no change.
    return grpc.dynamic_ssl_server_credentials(files.load_if_changed(), files.renewed)  # type: ignore[arg-type]


class _OperatorsFiles:
    def __init__(self, certificate: Path, key: Path, own: ServerKey) -> None:
        self._paths = key, certificate
        self._place = f"{certificate}, {key}"
        self._own = own
        self._seen: list[bytes] = []
        self._complaint = ""

    def renewed(self) -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. With None it keeps the certificate that it has."""
        try:
            return self.load_if_changed()
        except ArenaError as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                _log.warning("the bot port keeps its last certificate", extra={"cause": str(error)})
            return None

    def load_if_changed(self) -> grpc.ServerCertificateConfiguration | None:
        try:
            key, chain = pems = [path.read_bytes() for path in self._paths]
        except OSError as error:
            raise ArenaError(f"{self._place}: {error.strerror}") from None
        if pems == self._seen:
            return None
        self._seen = pems
        # A renewal writes one file and then the other.
        if not _are_a_pair(key, chain):
            raise ArenaError(f"{self._place}: not a PEM certificate and its key")
        self._complaint = ""
        # The second is shown to whoever asks for it by name, so pins outlast the operator's choice.
        pairs = [(key, chain), (self._own.private_key, self._own.certificate)]
        return grpc.ssl_server_certificate_configuration(pairs)


def _are_a_pair(key: bytes, chain: bytes) -> bool:
    try:
        public_key = x509.load_pem_x509_certificates(chain)[0].public_key()
        return load_pem_private_key(key, None).public_key() == public_key
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return False
