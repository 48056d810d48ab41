"""Leagues made through the API, for tests of a site that hosts tables."""

import asyncio
from datetime import timedelta

from arena.core.changes import LEAGUES_TOPIC
from arena.times import moment
from tests.people import skip
from tests.signing_in import new_account

HOUR = 3600


class Api:
    """The API as one visitor calls it. Each call must answer with `expect`, or else succeed."""

    def __init__(self, client, visitor=None):
        self.client, self.visitor = client, visitor
        self.headers = visitor.headers if visitor else {}

    async def send(self, method, path, expect=None, **options):
        response = await self.client.request(method, path, headers=self.headers, **options)
        good = response.status_code == expect if expect else response.status_code < 400
        assert good, (path, response.status_code, response.text[-3000:])
        return response

    async def get(self, path, expect=None):
        return (await self.send("GET", f"/api/v1{path}", expect)).json()

    async def post(self, path, expect=None, **body):
        response = await self.send("POST", f"/api/v1{path}", expect, json=body)
        return response.json() if response.content else None

    async def page(self, path, expect=200):
        return (await self.send("GET", path, expect)).text

    async def form(self, path, expect=303, **fields):
        return await self.send("POST", path, expect, data=fields)

    async def until(self, path, wanted):
        async with asyncio.timeout(60):
            while not wanted(found := await self.get(path)):
                await asyncio.sleep(0.02)
        return found


async def account(arena, client, name, role="player"):
    return Api(client, await new_account(arena, name, role))


def in_hours(arena, hours):
    return (moment(arena.clock.now_ms()) + timedelta(hours=hours)).replace(microsecond=0)


async def new_league(arena, organiser, **keys):
    """One whose first round opens in an hour. Returns its path."""
    schedule = {"timezone": "Europe/Madrid", "every": "1 day"}
    schedule["first_round"] = in_hours(arena, 1).isoformat()
    usual = {"name": "Copa", "variant": "truco-2p-15", "players": "both", "schedule": schedule}
    return "/leagues/" + (await organiser.post("/leagues", **(usual | keys)))["slug"]


def pass_time(arena, seconds):
    skip(arena, seconds)
    arena.changes.publish(LEAGUES_TOPIC)


async def open_first_round(arena, organiser, league):
    await organiser.post(f"{league}/start")
    pass_time(arena, HOUR)


async def meet(league, *people, number=1):
    """Have people be ready for a fixture. Returns the ids of their table and their match."""
    fixture = f"{league}/fixtures/{number}"
    for person in people:
        await person.post(f"{fixture}/ready", ready=True)
    table = (await people[0].until(fixture, lambda found: found["table"]))["table"]
    return table, (await people[0].get(f"{fixture}/matches"))["items"][0]["id"]


def persons(*names):
    return [{"name": name, "person": name} for name in names]
