"""Opening a channel to an arena's bot port, and making sure of who is there."""

import asyncio
import base64
import contextlib
import socket
import ssl
from http.client import HTTPConnection, HTTPException
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

import grpc
from msgspec import Struct

from arena.errors import ArenaError
from arena.protocol.transport import KEEPALIVE, PINNED_NAME, is_loopback, pin_of

_LOOK_SECONDS = 5


class Tls(Struct, frozen=True):
    """Whom to trust. With neither, the usual certificate authorities."""

    pin: str | None = None
    authorities: bytes | None = None


class NotReached(Exception):
    """Trying again may help."""


async def open_channel(authority: str, tls: Tls | None) -> grpc.aio.Channel:
    """Raises `ArenaError` if the token would travel in the clear."""
    is_here = is_loopback(urlsplit(f"//{authority}").hostname or "")
    target = f"dns:///{authority}"
    options: list[tuple[str, int | str]] = [
        *KEEPALIVE,
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_http_proxy", int(not is_here)),
    ]
    if tls is None:
        if not is_here:
            raise ArenaError(
                f"{authority} is another machine, so the token needs TLS: "
                "copy the command from your bot's page, with its tls:// and any --pin"
            )
        return grpc.aio.insecure_channel(target, options)
    roots = tls.authorities
    if tls.pin is not None:
        # gRPC trusts certificates and not their hashes, so this one is fetched and compared first.
        shown = await asyncio.to_thread(_certificate_at, authority, is_here)
        if pin_of(shown) != tls.pin:
            # Not final: a hotel's network may answer in the arena's place for a while.
            raise NotReached("its key is not the pinned one: compare --pin with your bot's page")
        roots = ssl.DER_cert_to_PEM_cert(shown).encode()
        options.append(("grpc.ssl_target_name_override", PINNED_NAME))
    return grpc.aio.secure_channel(target, grpc.ssl_channel_credentials(roots), options)


def _certificate_at(authority: str, is_here: bool) -> bytes:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2"])
    try:
        with contextlib.closing(_connection_to(authority, is_here)) as connection:
            connection.connect()
            with context.wrap_socket(connection.sock, server_hostname=PINNED_NAME) as secured:
                return secured.getpeercert(binary_form=True) or b""
    except ConnectionRefusedError:
        raise NotReached("nothing is listening there") from None
    except socket.gaierror:
        raise NotReached("the host name does not resolve") from None
    except (OSError, HTTPException) as error:
        raise NotReached(f"no TLS handshake: it may not be the port for bots ({error})") from None


def _connection_to(authority: str, is_here: bool) -> HTTPConnection:
    """By the way that gRPC will take, which may be through a proxy."""
    proxies = getproxies_environment()
    url = proxies.get("grpc") or proxies.get("https") or proxies.get("http")
    if url is None or is_here or proxy_bypass(authority):
        return HTTPConnection(authority, timeout=_LOOK_SECONDS)
    login, _, proxy = urlsplit(url).netloc.rpartition("@")
    basic = f"Basic {base64.b64encode(unquote(login).encode()).decode()}"
    connection = HTTPConnection(proxy, timeout=_LOOK_SECONDS)
    connection.set_tunnel(authority, headers={"Proxy-Authorization": basic} if login else {})
    return connection
