"""A league of house bots on a still clock. Results are given by rulings, unless it is let play."""

from arena.core.person import OPERATOR
from arena.leagues import rulings
from arena.leagues.entrants.withdrawal import withdraw
from arena.leagues.fixtures.browsing import list_fixtures
from arena.leagues.setup import start_league
from arena.leagues.stages import browsing
from arena.leagues.stages.amending import Unconfirmed

GROUPS = {"format": "round-robin", "groups": 2, "advance": 4}
KNOCKOUT = {"format": "knockout"}


def house_bots(count):
    return [{"name": f"E{number}", "bot": "random"} for number in range(1, count + 1)]


def names(fixture):
    return [side.name for side in fixture.sides]


class Cup:
    def __init__(self, season):
        self.season, self.arena = season, season.arena

    async def start(self, entrants, *stages, **terms):
        field = house_bots(entrants) if isinstance(entrants, int) else entrants
        await self.season.create(field, stages=list(stages), **terms)
        self.signed = (self.arena, self.season.organiser, self.season.slug)
        await start_league(*self.signed)

    async def fixtures(self, **which):
        found, cursor = [], None
        while True:
            page = await list_fixtures(
                self.arena, self.season.slug, OPERATOR, limit=100, cursor=cursor, **which
            )
            found += page.items
            if (cursor := page.next) is None:
                return found

    async def open(self):
        return [fixture for fixture in await self.fixtures() if fixture.status != "finished"]

    async def ties(self):
        return [set(names(fixture)) for fixture in await self.open()]

    async def between(self, *wanted):
        return [f for f in await self.fixtures() if set(names(f)) == set(wanted)][-1]

    async def give(self, fixture, winner, confirm=None):
        wins = [(fixture.to_win or fixture.matches) * (name == winner) for name in names(fixture)]
        await rulings.set_result(*self.signed, fixture.number, "as played", wins, confirm)

    async def play_round(self):
        """The entrant that was listed first wins."""
        for fixture in await self.open():
            await self.give(fixture, min(names(fixture), key=lambda name: int(name[1:])))

    async def play_out(self):
        while await self.open():
            await self.play_round()

    async def withdraw(self, name):
        await withdraw(*self.signed, await self.season.entrant_id(name), "went home")

    async def summary(self):
        return (await self.season.league()).summary

    async def ranking(self):
        return [(row.rank, row.name) for row in await self.season.read(browsing.ranking_of)]

    async def passes_the_audit(self):
        return await self.season.totals_follow_from_the_stored_matches()


async def asked(change):
    """What a change that needs confirming raises."""
    try:
        await change
    except Unconfirmed as error:
        return error
    raise AssertionError("it was done unasked")
