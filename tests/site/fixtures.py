"""The site, served over real HTTP from a real store."""

import httpx
import pytest

from arena.server.opening import open_arena
from tests.browser import serving_site


@pytest.fixture
async def arena(tmp_path):
    async with open_arena(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
async def site(arena):
    async with serving_site(arena) as address:
        yield address


@pytest.fixture
async def client(site):
    async with httpx.AsyncClient(base_url=site, trust_env=False, timeout=60) as opened:
        yield opened
