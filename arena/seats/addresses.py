"""From what somebody typed to a target that is safe to hand to gRPC.

gRPC would read `unix:50051` as a Unix socket, so it is only ever given addresses that we resolved.
"""

import asyncio
import re
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address

from msgspec import Struct

from arena.errors import ArenaError, Phrase, quoted

_TLS_PREFIX = "tls://"
_HOST_NAME = re.compile(r"[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9.])?")

IP = IPv4Address | IPv6Address

_LOOPBACKS = (IPv4Address("127.0.0.1"), IPv6Address("::1"))


class Address(Struct, frozen=True):
    host: str
    port: int
    tls: bool = False

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return _TLS_PREFIX + self.authority if self.tls else self.authority


class Target(Struct, frozen=True):
    """An address with the IPs to dial for it."""

    address: Address
    ips: tuple[IP, ...]
    secret: str | None = None
    """For a bot whose secret may change between one connection and the next."""
    relay_key: tuple[bytes, bytes] | None = None
    """For one of our own relays: the private key and the certificate that both ends show."""

    def require_fit_for_secrets(self) -> None:
        if not self.address.tls and any(ip.is_global for ip in self.ips):
            raise ArenaError(
                Phrase(
                    "a public address needs TLS, or the bot’s secret would travel in the clear: "
                    "use tls://, or have the bot dial in"
                )
            )

    @property
    def grpc_name(self) -> str:
        port = self.address.port
        if all(ip.version == 4 for ip in self.ips):
            return "ipv4:" + ",".join(f"{ip}:{port}" for ip in self.ips)
        # One target names one family, but gRPC dials a mapped IPv4 address as IPv4.
        mapped = (f"::ffff:{ip}" if ip.version == 4 else str(ip) for ip in self.ips)
        return "ipv6:" + ",".join(f"[{ip}]:{port}" for ip in mapped)


def parse_address(text: str) -> Address:
    """`host:port`, `[IPv6]:port`, or either after `tls://`."""

    def bad(cause: str) -> ArenaError:
        return ArenaError(f"bad address {quoted(text.strip(), 80)}: {cause}")

    rest = text.strip().lower()
    tls = rest.startswith(_TLS_PREFIX)
    rest = rest.removeprefix(_TLS_PREFIX)
    if "://" in rest:
        raise bad("write host:port, or tls://host:port for TLS")
    host, colon, port = rest.rpartition(":")
    if not colon or not port or port.endswith("]"):
        raise bad("it needs a port, as in host:50051")
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 1 <= int(port) <= 65535:
        raise bad("the port must be a number from 1 to 65535")
    if host.startswith("[") and host.endswith("]") and "%" not in host:
        try:
            return Address(str(IPv6Address(host[1:-1])), int(port), tls)
        except ValueError:
            raise bad("what is in the brackets is not an IPv6 address") from None
    if ":" in host:
        raise bad("an IPv6 address goes in brackets, as in [::1]:50051")
    try:
        host = host.encode("idna").decode()
    except UnicodeError:
        host = ""
    if not _HOST_NAME.fullmatch(host):
        raise bad("it needs a host name or an IP address before the port")
    return Address(host, int(port), tls)


async def look_up(host: str) -> Sequence[IP]:
    # Many hosts files give it only one of the two, and a server may have chosen the other.
    if host == "localhost":
        return _LOOPBACKS
    try:
        return [ip_address(host)]
    except ValueError:
        pass
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise ArenaError(
            Phrase(
                "the host name %(host)s does not resolve: %(cause)s",
                host=host,
                cause=error.strerror,
            )
        ) from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


async def resolve(address: Address) -> Target:
    """Any address at all, which is right only for the operator's own."""
    return Target(address, tuple(await look_up(address.host)))
