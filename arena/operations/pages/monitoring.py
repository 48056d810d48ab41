"""What supervisors, load balancers and Prometheus ask of a process."""

import asyncio
import contextlib
import secrets
from ipaddress import ip_address

from litestar import Litestar, Response, get
from litestar.datastructures import State
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from arena import metrics
from arena.core.context import Arena
from arena.errors import StorageError
from arena.operations.load import get_load
from arena.operations.overview import ping_database, try_writing
from arena.operations.pages.store_metrics import StoreMetrics
from arena.site.addresses import AnyRequest, Connection, arena_of

PATIENCE_SECONDS = 2.0
"""A database that takes longer counts as lost: a probe must not hang with it."""

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip")


@get("/healthz", include_in_schema=False)
async def health() -> dict[str, str]:
    """Whatever the database does, since restarting this process would not mend that."""
    return {"status": "ok"}


@get("/readyz", include_in_schema=False)
async def readiness(request: AnyRequest) -> Response[dict[str, str]]:
    if request.app.state.get("is_stopping"):
        return Response({"status": "stopping"}, status_code=503)
    for probe, status in ((ping_database, "no_database"), (try_writing, "cannot_write")):
        try:
            await asyncio.wait_for(probe(arena_of(request)), PATIENCE_SECONDS)
        except (StorageError, TimeoutError):
            return Response({"status": status}, status_code=503)
    return Response({"status": "ok"})


@get("/metrics", include_in_schema=False)
async def exposition(request: AnyRequest) -> Response[str | bytes]:
    if (refusal := _refusal(request)) is not None:
        return refusal
    arena, load = arena_of(request), None
    with contextlib.suppress(StorageError, TimeoutError):
        load = await asyncio.wait_for(get_load(arena), PATIENCE_SECONDS)
    of_store = StoreMetrics(load, arena.database.failures)
    text = generate_latest(metrics.REGISTRY) + generate_latest(of_store)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


ROUTES = [health, readiness, exposition]


def create_monitor(arena: Arena) -> Litestar:
    """These routes alone, for a process that has no site."""
    return Litestar(ROUTES, state=State({"arena": arena}), openapi_config=None, logging_config=None)


def announce_stop(app: Litestar) -> None:
    app.state.is_stopping = True


def _refusal(request: Connection) -> Response[str | bytes] | None:
    token = arena_of(request).settings.metrics_token
    if not token:
        if _is_from_this_machine(request):
            return None
        text = "Metrics are for this machine alone, unless --metrics-token is set.\n"
        return Response(text, status_code=403, media_type="text/plain")
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode()):
        return None
    return Response(
        "Send the server's --metrics-token as a bearer token.\n",
        status_code=401,
        media_type="text/plain",
        headers={"www-authenticate": "Bearer"},
    )


def _is_from_this_machine(request: Connection) -> bool:
    """A proxy on this machine brings everybody's requests from loopback."""
    if request.client is None or any(name in request.headers for name in _FORWARDING_HEADERS):
        return False
    with contextlib.suppress(ValueError):
        return ip_address(request.client.host).is_loopback
    return False
