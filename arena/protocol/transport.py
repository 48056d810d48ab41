"""What both ends of a connection to an arena agree on, below the messages."""

import hashlib
import re
from ipaddress import ip_address

PINNED_NAME = "naipes-arena"
"""The name in every arena's own certificate, which is trusted by its pin and not by its host."""
PIN = re.compile("[0-9a-f]{64}")

# Routers drop a connection without telling either end. Only our own servers allow so many pings.
KEEPALIVE = (
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    # This, and not the timeout above, is how long a ping may go unanswered.
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
)
NO_STATISTICS = ("grpc.enable_channelz", 0)
"""gRPC would otherwise count every call, for a debugging service that nobody runs."""
ALLOW_KEEPALIVE = (("grpc.http2.min_ping_interval_without_data_ms", 5_000),)


def pin_of(der_certificate: bytes) -> str:
    return hashlib.sha256(der_certificate).hexdigest()


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
