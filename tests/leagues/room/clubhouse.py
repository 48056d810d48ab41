"""A league of people with no accounts, its organiser, and their phones."""

import contextlib

import httpx
import pytest

from arena.operations.audit import audit
from tests.leagues.organising import Api, account

PAIRS = "Ana & Beto\nCarla & Dani\nEva & Fito\nGabi & Hugo\n"


class Phone(Api):
    """It keeps its cookies."""

    async def scan(self, code, position=0, expect=303):
        return await self.form(f"/go/{code}/{position}", expect)

    async def report(self, fixture, *scores, match=1, expect=303, **more):
        fields = {f"score{side}": score for side, score in enumerate(scores)}
        return await self.form(f"{fixture}/score", expect, match=match, **fields, **more)

    async def name(self):
        response = await self.client.get("/api/v1/me")
        return response.json()["name"] if response.is_success else None


class Clubhouse:
    def __init__(self, arena, site, client, stack):
        self.arena, self.site, self.client, self._stack = arena, site, client, stack

    async def open(self, roster=PAIRS, start=True, **keys):
        self.olga = await account(self.arena, self.client, "Olga", "organiser")
        usual = {"name": "Copa", "variant": "truco-4p-15", "players": "people", "real_cards": True}
        self.league = "/leagues/" + (await self.olga.post("/leagues", **usual | keys))["slug"]
        await self.olga.send("POST", f"/api/v1{self.league}/roster", content=roster)
        if start:
            await self.olga.post(f"{self.league}/start")
            await self.olga.until(self.fixture(1), lambda fixture: fixture["status"] == "open")

    def fixture(self, number):
        return f"{self.league}/fixtures/{number}"

    async def phone(self, visitor=None):
        client = httpx.AsyncClient(base_url=self.site, trust_env=False, timeout=60)
        for name, value in (visitor.cookies if visitor else {}).items():
            client.cookies.set(name, value, domain="127.0.0.1")
        return Phone(await self._stack.enter_async_context(client))

    async def codes_at(self, number):
        """By side."""
        codes = {each["id"]: each for each in await self.olga.get(f"{self.league}/codes")}
        return [codes[side["id"]] for side in (await self.olga.get(self.fixture(number)))["sides"]]

    async def seated(self, number, position=0):
        """A phone for each side of a fixture."""
        phones = []
        for entrant in await self.codes_at(number):
            phones.append(await self.phone())
            await phones[-1].scan(entrant["code"], position)
        return phones

    async def enter(self, number, *scores, match=1, expect=None, by=None, **more):
        path = f"{self.fixture(number)}/scores"
        return await (by or self.olga).post(path, expect, match=match, scores=scores, **more)

    async def correct(self, number, *scores, match=1, expect=None, by=None, **more):
        path, body = f"/api/v1{self.fixture(number)}/scores/{match}", {"scores": scores, **more}
        return (await (by or self.olga).send("PUT", path, expect, json=body)).json()

    async def scores(self, number):
        return [each["scores"] for each in (await self.olga.get(self.fixture(number)))["scores"]]

    async def table(self):
        rows = await self.olga.get(f"{self.league}/standings")
        return [(r["name"], r["won"], r["score_for"], r["score_against"]) for r in rows]

    async def log(self, kind):
        lines = (await self.olga.get(f"{self.league}/log"))["items"]
        return [line for line in lines if line["kind"] == kind]

    async def differences(self):
        return (await audit(self.arena)).differences


@pytest.fixture(name="club")
async def clubhouse(arena, site, client):
    async with contextlib.AsyncExitStack() as stack:
        yield Clubhouse(arena, site, client, stack)
