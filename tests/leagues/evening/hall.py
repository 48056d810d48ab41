"""An evening of people on a still clock."""

from arena.competition.terms import terms_from
from arena.core.person import OPERATOR
from arena.leagues.evening.board import get_desk
from arena.leagues.evening.places import PlaceWatcher
from arena.leagues.fixtures.meeting import set_ready
from arena.leagues.setup import create_league, start_league
from arena.matches.moves import load_for, make_move
from arena.operations.audit import audit
from tests.leagues.organising import persons

NAMES = ("Ana", "Beto", "Carla", "Dani", "Eva", "Fito", "Gabi", "Hugo")


def names(fixture):
    return [side.name for side in fixture.sides]


class Hall:
    def __init__(self, season):
        self.season, self.arena = season, season.arena

    async def create(self, count, *stages, **terms):
        await self.season.accounts(*NAMES[:count])
        await self.season.accounts("Olga", role="organiser")
        self.people = self.season.people
        usual = {"name": "Night", "variant": "truco-2p-15", "entrants": persons(*NAMES[:count])}
        terms = terms_from(usual | {"stages": list(stages)} | terms)
        self.season.slug = self.slug = await create_league(self.arena, self.people["Olga"], terms)
        self.signed = (self.arena, self.people["Olga"], self.slug)

    async def start(self, *args, **terms):
        if args:
            await self.create(*args, **terms)
        await start_league(*self.signed)
        await self.season.work()

    async def after(self, minutes):
        """Time passes, a minute at a time."""
        for _ in range(minutes):
            self.arena.clock.ms += 60_000
            await self.season.work()

    async def board(self):
        return (await get_desk(self.arena, self.slug, self.people["Olga"])).board

    async def out(self):
        return [table.fixture for table in (await self.board()).still_out]

    async def round(self):
        stage = (await self.board()).room.stage
        return stage.number, stage.round

    async def minutes_left(self, name):
        return (await self.place(name)).clock.left_ms / 60_000

    async def place(self, name):
        return (await PlaceWatcher(self.arena, self.slug, self.people[name]).look())[1]

    async def states(self, *who):
        return [(await self.place(name)).state for name in who]

    async def come(self, *who, ready=True):
        for name in who:
            number = (await self.place(name)).fixture.number
            await set_ready(self.arena, self.people[name], self.slug, number, ready)
        await self.season.work()

    async def row(self, fixture):
        return next(r for r, _ in await self.season.fixtures() if r.number == fixture.number)

    async def play(self, fixture):
        """Its next match, which the side that is later in the alphabet resigns."""
        if (await self.states(names(fixture)[0])) == ["called"]:
            await self.come(*names(fixture))
        await self.season.lose(await self.row(fixture), max(names(fixture)))

    async def play_round(self):
        for fixture in await self.out():
            await self.play(fixture)

    async def match(self, fixture):
        (row,) = await self.season.in_play(await self.row(fixture))
        return (await load_for(self.arena, row.public_id, OPERATOR)).match

    async def play_on(self, fixture):
        """Cards are played, and nothing is called, until the match ends. Returns it."""
        match = await self.match(fixture)
        while match.outcome is None:
            person = self.people[match.players[match.state.to_act].name]
            action = match.state.default_action()
            await make_move(self.arena, person, match.id, len(match.entries), action)
            match = (await load_for(self.arena, match.id, OPERATOR)).match
        await self.season.over(await self.row(fixture))
        return match

    async def is_sound(self):
        return (await audit(self.arena)).differences == []
