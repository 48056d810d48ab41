import pytest

from tests.crashes.cluster import cluster_in


@pytest.fixture
def cluster(tmp_path, postgres_url):
    with cluster_in(tmp_path, postgres_url) as started:
        yield started
