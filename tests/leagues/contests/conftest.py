import pytest

from arena.server.opening import open_arena
from tests.people import SkippingClock


@pytest.fixture
async def arena(tmp_path):
    async with open_arena(tmp_path / "data", SkippingClock()) as opened:
        yield opened
