"""An organiser, Olga, and Ana with her bot `lince`, who use the site over HTTP."""

import contextlib

import httpx
import pytest

from arena.authors.queries import find_bot
from arena.authors.submission import submit_bot
from arena.server.opening import open_arena
from arena.settings import Settings
from tests.browser import serving_site
from tests.people import SkippingClock
from tests.signing_in import new_account

SCHEDULE = {"timezone": "UTC", "first_round": "2099-06-01T20:00:00", "every": "7 days"}


class Club:
    def __init__(self, arena, client):
        self.arena, self.client, self.visitors = arena, client, {}

    async def account(self, name, role="player"):
        self.visitors[name] = await new_account(self.arena, name, role)

    async def bot(self, owner, name):
        """As if it had dialled in and passed the check."""
        await submit_bot(self.arena, self.visitors[owner].person, name, None)

        def pass_the_check(session):
            bot = find_bot(session, name.lower())
            bot.passed, bot.version, bot.variants = True, "1", "truco"

        await self.arena.database.write(pass_the_check)

    def ask(self, who, request, **options):
        return self.client.request(*request.split(), headers=self.visitors[who].headers, **options)

    async def api(self, who, request, body=None):
        answer = await self.ask(who, request.replace(" /", " /api/v1/"), json=body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    async def league(self, **terms):
        """Returns its path."""
        usual = {"name": "Cup", "variant": "truco-2p-15", "players": "both", "schedule": SCHEDULE}
        return "/leagues/" + (await self.api("Olga", "POST /leagues", usual | terms))["slug"]

    async def statuses(self, league):
        entrants = await self.api("Olga", f"GET {league}/entrants")
        return {entrant["name"]: entrant["status"] for entrant in entrants}


def entry(*members, name=None):
    """Each member is written `kind:name`."""
    return {
        "members": [dict(zip(("kind", "name"), one.split(":"), strict=True)) for one in members],
        "name": name,
    }


@pytest.fixture
async def club(tmp_path):
    async with open_club(tmp_path) as opened:
        yield opened


@pytest.fixture
async def club_on_each_store(store):
    async with open_club(store) as opened:
        yield opened


@contextlib.asynccontextmanager
async def open_club(store):
    async with (
        open_arena(store, SkippingClock(), Settings(bot_port=50051)) as arena,
        serving_site(arena) as site,
        httpx.AsyncClient(base_url=site, trust_env=False) as client,
    ):
        club = Club(arena, client)
        await club.account("Olga", "organiser")
        await club.account("Ana")
        await club.bot("Ana", "lince")
        yield club
