import pytest

from tests.leagues.evening.hall import Hall
from tests.leagues.season import simulated


@pytest.fixture
async def hall(tmp_path):
    async with simulated(tmp_path / "data") as season:
        yield Hall(season)
