"""The site of an arena that takes bots, and its visitors."""

import contextlib

import httpx
import pytest

from tests.browser import serving_site
from tests.signing_in import new_account
from tests.submitted import PATIENCE, arena, folder

__all__ = ["arena", "folder"]


@pytest.fixture
def store(tmp_path):
    """The services behind these pages are tested on both stores."""
    return tmp_path / "data"


@pytest.fixture
async def site(arena):
    async with serving_site(arena) as address:
        yield address


@pytest.fixture
async def client_for(site):
    """`await client_for(headers)`. Its redirects are followed."""
    async with contextlib.AsyncExitStack() as clients:

        async def open_client(headers=None):
            options = {"trust_env": False, "follow_redirects": True, "timeout": PATIENCE}
            client = httpx.AsyncClient(base_url=site, headers=headers, **options)
            return await clients.enter_async_context(client)

        yield open_client


async def signed_in(arena, client_for, name):
    visitor, client = await new_account(arena, name), await client_for()
    client.cookies.update(visitor.cookies)
    client.visitor, client.person = visitor, visitor.person
    return client


@pytest.fixture
async def ada(arena, client_for):
    """A client that is signed in, with its `person`."""
    return await signed_in(arena, client_for, "Ada")


@pytest.fixture
async def eve(arena, client_for):
    return await signed_in(arena, client_for, "Eve")


@pytest.fixture
async def stranger(client_for):
    return await client_for()
