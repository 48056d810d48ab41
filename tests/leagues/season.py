"""A site league on a simulated clock: real services and store, with nothing running by itself."""

import asyncio
import contextlib
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import func
from sqlmodel import select

from arena.competition.terms import terms_from
from arena.core.findings import Findings
from arena.core.person import OPERATOR
from arena.leagues.access import league_row
from arena.leagues.audit import check_leagues
from arena.leagues.browsing import get_league
from arena.leagues.clock import take_due_draws, take_due_fixtures
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.meeting import set_ready
from arena.leagues.fixtures.play import advance_fixture
from arena.leagues.outages import note_pulse
from arena.leagues.queries import lineups_in
from arena.leagues.setup import create_league
from arena.leagues.stages.progress import draw_aside
from arena.matches.jobs.runners import LocalRunners
from arena.matches.moves import resign
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.tables import FixtureRow, LeagueEventRow, MatchRow
from arena.times import in_ms
from tests.consenting import agree_to_all
from tests.signing_in import new_account
from tests.submitted import until

MADRID = ZoneInfo("Europe/Madrid")


def at(local):
    return in_ms(datetime.fromisoformat(local).replace(tzinfo=MADRID))


def local(ms):
    return datetime.fromtimestamp(ms / 1000, MADRID).strftime("%Y-%m-%d %H:%M")


class StillClock:
    def __init__(self, now_ms):
        self.ms = now_ms

    def now_ms(self):
        return self.ms

    async def sleep(self, seconds):
        await asyncio.sleep(0)


class Season:
    def __init__(self, arena):
        self.arena = arena
        self.people = {}
        self.slug = None

    async def accounts(self, *names, role="player"):
        for name in names:
            self.people[name] = (await new_account(self.arena, name, role)).person

    async def create(self, entrants=(), schedule=None, **terms):
        """Entrants are accounts if they have been made, and else bots."""
        await self.accounts(*{"Olga"} - self.people.keys(), role="organiser")
        self.organiser = self.people["Olga"]
        weekly = {"timezone": "Europe/Madrid", "first_round": "2027-03-20T20:00", "every": "7 days"}
        values = {
            "name": "Cup",
            "variant": "truco-2p-15",
            "players": "both",
            "schedule": {**weekly, **(schedule or {})},
            "entrants": [self._entrant(entrant) for entrant in entrants],
            **terms,
        }
        self.slug = await create_league(self.arena, self.organiser, terms_from(values))
        await agree_to_all(self.arena)

    def _entrant(self, name):
        if isinstance(name, dict):
            return name
        return {"name": name, "person" if name in self.people else "bot": name.split("#")[0]}

    async def read(self, look):
        return await self.arena.database.read(lambda s: look(s, league_row(s, self.slug, OPERATOR)))

    async def work(self):
        """Do all that is due now, and let matches between bots play out."""

        def bots_playing(session):
            playing = select(MatchRow.id).where(MatchRow.finished_at.is_(None))
            return session.exec(playing.where(MatchRow.table_id.is_(None))).all()

        async def idle():
            return not await self.arena.database.read(bots_playing)

        while True:
            await until(idle)
            for key in await take_due_draws(self.arena):
                await draw_aside(self.arena, key)
            if not (due := await take_due_fixtures(self.arena)):
                return
            await asyncio.gather(*(advance_fixture(self.arena, key) for key in due))

    async def until(self, time):
        """Run to that local time, stopping wherever something falls due."""
        goal = at(time)

        def next_due(session, league):
            due = session.exec(select(func.min(FixtureRow.due_at))).one()
            return min(when for when in (due, league.entries_close_at, goal) if when is not None)

        while self.arena.clock.ms < goal:
            await self.work()
            self.arena.clock.ms = await self.read(next_due)
        await self.work()

    async def down_until(self, time):
        await note_pulse(self.arena, after_a_stop=False)
        self.arena.clock.ms = at(time)
        await note_pulse(self.arena, after_a_stop=True)
        await self.work()

    async def fixtures(self):
        """Each row, with its sides' names."""

        def look(session, league):
            sides = lineups_in(session, league.id)
            return [
                (
                    row,
                    [sides[side.entrant_id].name for side in queries.fixture_sides(session, row)],
                )
                for row in session.exec(
                    select(FixtureRow)
                    .where(FixtureRow.league_id == league.id)
                    .order_by(FixtureRow.id)
                )
            ]

        return await self.read(look)

    async def fixture(self, *names):
        return next(row for row, sides in await self.fixtures() if set(names) <= set(sides))

    async def come(self, fixture, *names):
        for name in names:
            await set_ready(self.arena, self.people[name], self.slug, fixture.number, True)
        await self.work()

    async def in_play(self, fixture):
        return await self.read(lambda session, _: queries.matches_in_play(session, fixture))

    async def lose(self, fixture, name):
        (match,) = await self.in_play(fixture)
        await resign(self.arena, self.people[name], match.public_id)
        await self.over(fixture)

    async def over(self, fixture):
        async def ended():
            return not await self.in_play(fixture)

        await until(ended)
        await self.work()

    async def league(self):
        return await get_league(self.arena, self.slug, OPERATOR)

    async def table(self):
        return {row.name: (row.played, row.won) for row in (await self.league()).standings}

    async def entrant_id(self, name):
        sides = await self.read(lambda session, league: lineups_in(session, league.id))
        return next(side.entrant.public_id for side in sides.values() if side.name == name)

    async def log(self, kind=None):
        rows = await self.read(lambda s, _: s.exec(select(LeagueEventRow)).all())
        return [row for row in rows if kind in (None, row.kind)]

    async def totals_follow_from_the_stored_matches(self):
        def differences(session):
            findings = Findings(session, lambda: True)
            check_leagues(findings)
            return findings.listed

        assert await self.arena.database.read(differences) == []
        return True


@contextlib.asynccontextmanager
async def simulated(store, **settings):
    clock = StillClock(at("2027-03-01 12:00"))
    async with open_arena(store, clock, Settings(house_pace_seconds=0, **settings)) as arena:
        arena.queue = runners = LocalRunners(arena)
        arena.rates.spend = lambda *_: None  # Rates go by real time, and a season takes seconds.
        try:
            yield Season(arena)
        finally:
            await runners.close()
