"""What this process counts for Prometheus. No label takes its value from anybody's text."""

from collections.abc import Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

MATCHES_FINISHED = Counter("arena_matches_finished", "Results stored.", ["kind"], registry=REGISTRY)
ACTIONS = Counter("arena_actions", "Actions stored.", registry=REGISTRY)
FAULTS = Counter(
    "arena_faults", "Default actions played for a seat.", ["reason"], registry=REGISTRY
)
HTTP_REQUESTS = Counter(
    "arena_http_requests", "Requests answered.", ["method", "route", "status"], registry=REGISTRY
)
HTTP_SECONDS = Histogram(
    "arena_http_request_duration_seconds",
    "From a request's arrival to the end of its answer.",
    ["method", "route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=REGISTRY,
)
WEBSOCKETS = Gauge("arena_websockets", "Connections to tables and their talk.", registry=REGISTRY)
LATENESS = Gauge("arena_lateness_seconds", "How long work waits its turn.", registry=REGISTRY)
FULL = Gauge("arena_full", "1 while newcomers are told to wait.", registry=REGISTRY)
TURNED_AWAY = Counter("arena_turned_away", "Requests told to wait.", ["work"], registry=REGISTRY)
RUSHED_TURNS = Counter(
    "arena_rushed_turns", "House bots' turns with no time left to think.", registry=REGISTRY
)


def count_actions(faults: Sequence[str | None]) -> None:
    """Of each action that was stored, the fault that it was played for, if any."""
    ACTIONS.inc(len(faults))
    for reason in filter(None, faults):
        FAULTS.labels(reason).inc()
