"""Which addresses may be dialled for a bot that was submitted through the site."""

from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv6Address, ip_network

from arena.errors import ArenaError, Phrase
from arena.seats.addresses import IP, Address, Target, look_up

LookUp = Callable[[str], Awaitable[Sequence[IP]]]

# Outside this, IPv6 has only local, multicast and reserved space, and wrappers of IPv4 addresses.
_GLOBAL_UNICAST = ip_network("2000::/3")
# What `is_global` lets through, in some or all versions of Python.
_NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "168.63.129.16/32",  # a cloud's own services, as seen from inside it
        "2001::/23",  # Teredo, which wraps IPv4, and other protocol assignments
        "2002::/16",  # 6to4, which wraps IPv4
        "3fff::/20",  # documentation
    )
]


class NotAllowed(ArenaError):
    pass


def is_public(ip: IP) -> bool:
    if ip.version == 6 and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _NOT_PUBLIC)


class AddressGuard:
    def __init__(self, allowed_ranges: Sequence[str], resolver: LookUp = look_up) -> None:
        self._allowed = [ip_network(text, strict=False) for text in allowed_ranges]
        self._look_up = resolver

    async def resolve(self, address: Address) -> Target:
        """The very IPs that were checked. Call it for every connection: a name can change."""
        ips = tuple(_unmapped(ip) for ip in await self._look_up(address.host))
        if not ips or not all(is_public(ip) or self._is_allowed(ip) for ip in ips):
            # What it resolves to is not said: that would map the operator's network.
            raise NotAllowed(Phrase("%(host)s is not a public address", host=address.host))
        target = Target(address, ips)
        target.require_fit_for_secrets()
        return target

    def _is_allowed(self, ip: IP) -> bool:
        return any(ip in network for network in self._allowed)


def _unmapped(ip: IP) -> IP:
    return ip.ipv4_mapped or ip if isinstance(ip, IPv6Address) else ip
