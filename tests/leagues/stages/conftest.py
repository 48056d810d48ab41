import pytest

from tests.leagues.season import simulated
from tests.leagues.stages.cup import Cup


@pytest.fixture
async def cup(tmp_path):
    async with simulated(tmp_path / "data") as season:
        yield Cup(season)
