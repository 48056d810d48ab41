import pytest

from tests.bots import PATIENCE
from tests.conftest import require
from tests.crashes.cluster import cluster_in
from tests.crashes.storm import Storm
from tests.postgres import behind_pgbouncer, pgbouncer_path, running_postgres


@pytest.mark.slow
def test_a_league_outlives_a_killed_worker_a_paused_one_and_a_database_restart(tmp_path):
    require(pgbouncer_path(), "this test puts a pooler in front of PostgreSQL")
    with (
        running_postgres() as postgres,
        postgres.database() as direct,
        behind_pgbouncer(postgres, direct) as url,
        cluster_in(tmp_path, url) as cluster,
    ):
        # So that the league outlasts the blows, however long a worker takes to start.
        (tmp_path / "dawdle").touch()
        storm = Storm(cluster, postgres, matches=36, at_once=8, turn_seconds=PATIENCE)
        for blow in ("postgres", "worker", "pause"):
            storm.strike(blow)
        (tmp_path / "dawdle").unlink()
        storm.await_the_end()
        assert storm.verdict() == storm.clean_verdict()
        assert len(storm.handovers) == 2
