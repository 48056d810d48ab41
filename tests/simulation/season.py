"""One seed's play: two site leagues, a `league run`, the ladders and an untimed table."""

import asyncio
import contextlib
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace
from sqlalchemy import update
from sqlmodel import select

from arena.authors.submission import submit_bot
from arena.authors.views import get_bot
from arena.competition.terms import Entrant, Terms, terms_from
from arena.core.tasks import in_background
from arena.ladders.entry import prepare_ladders, set_enrolled
from arena.ladders.search import start_search
from arena.leagues.fixtures.meeting import set_ready
from arena.leagues.runs import run_league
from arena.leagues.setup import create_league, start_league
from arena.seats.addresses import parse_address, resolve
from arena.seats.remote import RemoteBot
from arena.store.tables import BotRow, LeagueRow, MatchRow
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms
from tests.people import ADDRESS
from tests.signing_in import new_account
from tests.simulation.bots import SimulatedBot, SimulatedLine
from tests.simulation.people import SimulatedPerson

TRUCO = "truco-2p-15"
# From the last fault. It is longer than any lease, and shorter than a league's window.
_TO_FINISH_SECONDS = 1200


class Season:
    """`onlooker` is an arena that no fault reaches, for setting up and for checking."""

    def __init__(self, world, onlooker):
        self.world = world
        self.onlooker = onlooker
        self.people = []
        self.reported = []
        """The matches that `league run` said were over."""
        self.variant = self._choose(TRUCO, TRUCO, "truco-4p-15", "tute-2p-3")

    async def set_up(self):
        self._olga = (await new_account(self.onlooker, "Olga", "organiser")).person
        await prepare_ladders(self.onlooker)
        await self._submit("steady", is_erratic=False)
        await self._submit("erratic", is_erratic=True)

        names = ["steady", "erratic", "random"][: self._choose(2, 2, 3)]
        bots = [{"name": name, "bot": name} for name in names]
        await self._league("Bots", TRUCO, bots, "1 minute", "30 minutes", matches_per_fixture=2)

        sides = [{"name": "Ana", "person": "Ana"}, {"name": "Beto", "person": "Beto"}]
        if self.variant == "truco-4p-15":
            sides[0]["partner_bot"], sides[1]["partner_bot"] = "steady", "erratic"
        matches = 2 if self.variant == TRUCO else 1
        ready = partial(set_ready, slug="people", number=1, ready=True)
        await self._person("Ana", ready, matches, wanders=False)
        await self._person("Beto", ready, matches, wanders=True)
        await self._league(
            "People",
            self.variant,
            sides,
            "1 hour",
            "1 hour",
            players="both",
            matches_per_fixture=matches,
            person_turn_seconds=self._choose(5, 8, 15),
        )

        await self._person("Caro", partial(start_search, variant=TRUCO), 1, wanders=False)
        alone = partial(play_computer, terms=TableTerms(TRUCO, "random", None), address=ADDRESS)
        await self._person("Dani", alone, 1, wanders=False)

    async def play(self):
        world, is_shared = self.world, self.onlooker.database.is_shared
        run = partial(self._run_league, is_shared and world.rng.random() < 0.5)
        async with contextlib.AsyncExitStack() as stack:
            for work in (*world.servers(is_shared), world.hand_out_jobs(self.onlooker)):
                await stack.enter_async_context(in_background(work))
            world.faults.are_on = True
            async with asyncio.timeout(None) as deadline, asyncio.TaskGroup() as playing:
                playing.create_task(world.make_trouble(self.onlooker))
                playing.create_task(world.keep_running("league run", run))
                for person in self.people:
                    playing.create_task(person.play())
                await asyncio.sleep(self._choose(50, 80, 120))
                self._calm_down()
                deadline.reschedule(world.clock.monotonic() + _TO_FINISH_SECONDS)
                while await self.unfinished():
                    await asyncio.sleep(2)

    async def unfinished(self):
        leagues = select(LeagueRow.name).where(LeagueRow.finished_at.is_(None))
        matches = select(MatchRow.public_id).where(MatchRow.finished_at.is_(None))
        return await self.onlooker.database.read(lambda s: [*s.exec(leagues), *s.exec(matches)])

    def _choose(self, *choices):
        """The first is the quickest."""
        return choices[0] if self.world.is_quick else self.world.rng.choice(choices)

    def _calm_down(self):
        world = self.world
        world.faults.are_on = False
        world.faults.note("the faults stop")
        world.settings = replace(world.settings, ladder_matches_per_minute=0)
        for process in world.processes.values():
            if process.arena is not None:
                process.arena.settings = world.settings

    async def _submit(self, name, *, is_erratic):
        world, port = self.world, 50_000 + len(self.world.bots)
        variants = tuple(sorted({TRUCO, self.variant} - {"tute-2p-3"}))
        bot = SimulatedBot(name, port, variants, world.faults, world.clock, is_erratic=is_erratic)
        world.bots[port] = bot
        await submit_bot(self.onlooker, self._olga, name, bot.address)
        # The checklist is slow, and is run only for a bot that has been down.
        passed = update(BotRow).values(
            passed=True,
            address_proved=True,
            check_asked=False,
            check_due_at=None,
            version=bot.description.version,
            variants=" ".join(variants),
        )
        await self.onlooker.database.write(lambda session: session.exec(passed))
        bot_id = (await get_bot(self.onlooker, self._olga, name)).id
        await set_enrolled(self.onlooker, self._olga, TRUCO, bot_id, True)

    async def _person(self, name, seek, matches, *, wanders):
        person = (await new_account(self.onlooker, name)).person
        self.people.append(SimulatedPerson(self.world, person, seek, matches, wanders=wanders))

    async def _league(self, name, variant, entrants, every, window, **terms):
        soon = datetime.fromtimestamp(round(self.world.clock.time()) + 2, UTC).isoformat()
        schedule = {"timezone": "UTC", "first_round": soon, "every": every, "window": window}
        values = {"name": name, "variant": variant, "entrants": entrants, "schedule": schedule}
        slug = await create_league(self.onlooker, self._olga, terms_from({**values, **terms}))
        await start_league(self.onlooker, self._olga, slug)

    async def _run_league(self, on_workers, process, arena):
        process.arena, bots = arena, self.world.bots
        entrants = tuple(Entrant(bot.name, bot.address) for bot in bots.values())
        lines = {
            e.name: SimulatedLine(bots, partial(resolve, parse_address(e.bot))) for e in entrants
        }
        # While a bot is down its matches are left, and the operator gives the command again.
        while True:
            await run_league(
                arena,
                Terms("Run", TRUCO, matches_per_fixture=4, entrants=entrants),
                {
                    name: RemoteBot(line, arena.settings.wake_seconds)
                    for name, line in lines.items()
                },
                at_once=2,
                on_match=lambda match: self.reported.append(match.id),
                on_workers=on_workers,
            )
            if "Run" not in await self.unfinished():
                return
            await asyncio.sleep(1)
