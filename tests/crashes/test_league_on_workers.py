from tests.bots import PATIENCE
from tests.crashes.cluster import cluster_in
from tests.crashes.storm import Storm
from tests.postgres import running_postgres


def test_a_league_outlives_a_killed_worker_a_paused_one_and_a_database_restart(tmp_path):
    with (
        running_postgres() as postgres,
        postgres.database() as url,
        cluster_in(tmp_path, url) as cluster,
    ):
        storm = Storm(cluster, postgres, matches=120, at_once=8, turn_seconds=PATIENCE)
        storm.run(["postgres", "worker", "pause"])
        assert storm.verdict() == storm.clean_verdict()
        assert len(storm.handovers) == 2
