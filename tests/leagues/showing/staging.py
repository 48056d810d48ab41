"""Leagues of people with no accounts, brought to any point by their organiser's scores."""

import asyncio

import pytest

from arena.competition.room_scores import Score
from arena.leagues.room.scores import send_score
from tests.leagues.organising import Api, account

GROUPS = {"format": "round-robin", "groups": 3, "advance": 8}
KNOCKOUT = {"format": "knockout"}


def numbered(count):
    """In order of seed."""
    return [f"No {number:04}" for number in range(1, count + 1)]


def earlier_name_wins(fixture):
    names = [side["name"] for side in fixture["sides"]]
    return [(15, 9, 4)[sorted(names).index(name)] for name in names]


class Staging:
    def __init__(self, arena, client, organiser):
        self.arena, self.olga, self.anybody = arena, organiser, Api(client)

    async def open(self, names, *stages, start=True, **keys):
        usual = {"name": "Copa", "variant": "truco-2p-15", "players": "people", "real_cards": True}
        self.slug = (await self.olga.post("/leagues", stages=stages, **usual | keys))["slug"]
        self.league = f"/leagues/{self.slug}"
        roster = "".join(f"{line}\n" for line in ["name", *names])
        await self.olga.send("POST", f"/api/v1{self.league}/roster", content=roster)
        if start:
            await self.olga.post(f"{self.league}/start")
            await self.due()
        return self.league

    async def due(self):
        """The fixtures that are open, once there are any. None when the league is over."""
        async with asyncio.timeout(60):
            while (await self.olga.get(self.league))["phase"] != "finished":
                stage = [s for s in await self.olga.get(f"{self.league}/stages") if s["round"]]
                if stage and (found := await self._open_in(stage[-1])):
                    return found
                await asyncio.sleep(0.01)
        return []

    async def _open_in(self, stage):
        path = f"{self.league}/fixtures?limit=200&stage={stage['number']}&round={stage['round']}"
        found, cursor = [], ""
        while cursor is not None:
            page = await self.olga.get(path + (cursor and f"&cursor={cursor}"))
            found, cursor = found + page["items"], page["next"]
        return [fixture for fixture in found if fixture["status"] == "open"]

    async def score(self, fixture, decide=earlier_name_wins):
        """Its next match."""
        person, score = self.olga.visitor.person, Score(decide(fixture), False)
        match = fixture["played"] + 1
        await send_score(self.arena, person, self.slug, fixture["number"], match, score)

    async def play(self, times=1000, decide=earlier_name_wins):
        """A match at every open table, so many times or to the end."""
        for _ in range(times):
            if not (fixtures := await self.due()):
                return
            for fixture in fixtures:
                await self.score(fixture, decide)
        await self.due()


@pytest.fixture(name="cup")
async def staging(arena, client, monkeypatch):
    monkeypatch.setattr(arena.rates, "spend", lambda *_: None)
    return Staging(arena, client, await account(arena, client, "Olga", "organiser"))
