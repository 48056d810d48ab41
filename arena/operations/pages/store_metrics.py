"""The metrics that are read from the store, and so are the same at every process."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from arena.operations.load import Load


class StoreMetrics:
    def __init__(self, load: Load | None, failures: int) -> None:
        """`load` is None if the store could not be read."""
        self._load = load
        self._failures = failures

    def collect(self) -> Iterator[Metric]:
        load = self._load
        yield CounterMetricFamily(
            "arena_storage_errors", "Transactions that the database failed.", self._failures
        )
        yield GaugeMetricFamily("arena_database_up", "Whether it answered.", load is not None)
        if load is None:
            return
        matches = GaugeMetricFamily(
            "arena_matches", "Unfinished matches.", labels=["queue", "state"]
        )
        for queue in load.queues:
            for state in ("waiting", "running", "parked"):
                matches.add_metric([queue.name, state], getattr(queue, state))
        yield matches
        processes = GaugeMetricFamily("arena_processes", "Live processes.", labels=["role"])
        processes.add_metric(["site"], sum(process.serves_site for process in load.processes))
        processes.add_metric(["runner"], sum(process.runs_matches for process in load.processes))
        yield processes
        yield GaugeMetricFamily("arena_bots_down", "Submitted bots that are down.", load.bots_down)
        yield GaugeMetricFamily(
            "arena_matches_set_aside", "Matches that could not be resumed.", load.set_aside
        )
