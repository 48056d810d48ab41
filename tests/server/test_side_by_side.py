"""Matches that start and finish at the same moment, in several processes."""

import asyncio
import contextlib
import itertools
import threading
import time

import pytest
from msgspec.structs import replace
from sqlalchemy import event, text
from sqlmodel import select

from arena.competition.matchmaking import Candidate
from arena.competition.ratings import first_rating
from arena.competition.terms import terms_from
from arena.core.errors import Refused
from arena.ladders import queries
from arena.ladders.entry import prepare_ladders
from arena.ladders.pairing import Proposal, deal_proposal
from arena.leagues.runs import run_league
from arena.matches.running import store_results
from arena.operations.audit import audit
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.entries import Append
from arena.store.matches import load_match
from arena.store.tables import BotRow, LadderRow, MatchRow, PlayerRow, RankedMatchRow
from arena.tables.changes import ask_rematch
from arena.tables.opening import deal_for_one
from arena.tables.views import TableTerms
from tests.bots import PATIENCE
from tests.crashes.doomed import AllIn
from tests.results import enter
from tests.signing_in import new_account

VARIANTS = ("truco-2p-15", "tute-2p-3")


@pytest.fixture
async def arenas(pooled_url):
    """Each write stays open for a moment after its work, so that any race is lost."""
    async with contextlib.AsyncExitStack() as stack:
        opened = [await stack.enter_async_context(open_arena(pooled_url)) for _ in range(3)]
        for arena in opened:
            backend = arena.database._backend
            event.listen(backend.side_writing, "commit", lambda _: time.sleep(0.03))
            # So that a deadlock is an error, and not tried again.
            backend.is_deadlock = lambda _: False
            arena.rates.spend = lambda *_: None
        await prepare_ladders(opened[0])
        yield opened


async def rows(arena, query):
    return await arena.database.read(lambda session: session.exec(text(query)).all())


async def finish_together(arenas):
    """Every match in play is resigned, and two processes each try to store its result."""

    def unfinished(session):
        for ranked in session.exec(select(RankedMatchRow)):
            ranked.unseen_seats = 0
        playing = select(MatchRow).where(MatchRow.finished_at.is_(None))
        return [load_match(session, row) for row in session.exec(playing).all()]

    matches = await arenas[0].database.write(unfinished)
    for stored in matches:
        enter(stored.match, "resigned", stored.key % 2)
        assert await arenas[0].appender.append(Append(stored.key, None, stored.match.entries[-1]))
    turns = itertools.cycle(arenas)
    stored = await asyncio.gather(*(store_results(next(turns), [m]) for m in matches for _ in "12"))
    assert sum(is_stored for (is_stored,) in stored) == len(matches)
    return len(matches)


async def enrolled_bot(arena, owner, name, at_once=50):
    def write(session):
        session.add(player := PlayerRow(public_id=name, kind="bot", name=name))
        session.flush()
        state = {"address": "bot.example:1", "passed": True, "version": "1"}
        caps = {"max_at_once": at_once, "max_per_day": 100, "secret": "-", "created_at": 0}
        session.add(BotRow(player_id=player.id, owner_id=owner.key, name_key=name, **state, **caps))
        for variant in VARIANTS:
            queries.rating_row(session, queries.find_ladder(session, variant), player)
        return Candidate(player.id, owner.key, first_rating(is_person=False))

    return await arena.database.write(write)


async def deal_together(arenas, lineups):
    """Each lineup on each ladder in turn. Returns how many were dealt."""

    async def deal(arena, variant, lineup):
        ladder = await arena.database.read(lambda session: queries.find_ladder(session, variant))
        with contextlib.suppress(Refused):
            return await deal_proposal(
                arena, Proposal(ladder.id, queries.subject_of(ladder), lineup)
            )

    deals = map(deal, itertools.cycle(arenas), itertools.cycle(VARIANTS), lineups)
    return sum(match_id is not None for match_id in await asyncio.gather(*deals))


async def people(arena, *names):
    return [(await new_account(arena, name)).person for name in names]


async def test_separate_leagues_are_inside_their_finishes_at_the_same_time(arenas, tmp_path):
    all_inside, bots = threading.Barrier(len(arenas)), dict.fromkeys("ab", AllIn(tmp_path / "log"))
    entrants = [{"name": name, "bot": "random"} for name in bots]
    dealt = asyncio.Barrier(len(arenas))

    async def play(number, arena):
        hooks = [*arena.hooks.after_finish, lambda *_: all_inside.wait(PATIENCE)]
        arena.hooks = replace(arena.hooks, after_finish=hooks)
        terms = terms_from({"name": f"Cup {number}", "variant": VARIANTS[0], "entrants": entrants})
        first = AllIn(tmp_path / "log")

        async def wake():
            # Making a league takes the one lock, which would wait for those at the barrier.
            await dealt.wait()
            return await bots["a"].wake()

        first.wake = wake
        await run_league(arena, terms, {**bots, "a": first})

    await asyncio.gather(*itertools.starmap(play, enumerate(arenas)))
    report = await audit(arenas[0])
    assert (all_inside.broken, report.matches, report.differences) == (False, 3, [])


async def test_people_and_a_house_bot_that_they_share_have_each_match_counted_once(arenas):
    terms = [TableTerms(variant, "easy") for variant in VARIANTS]
    tables = list(itertools.product(await people(arenas[0], "Ana", "Bea", "Cai"), terms))
    # Every click is a double one, and its halves reach different processes.
    opened = [await asyncio.gather(*(deal_for_one(a, *t) for a in arenas[:2])) for t in tables]
    assert await finish_together(arenas) == len(tables)
    await asyncio.gather(
        *(
            ask_rematch(arena, person, table_id)
            for (person, _), (table_id, _) in zip(tables, opened, strict=True)
            for arena in arenas[1:]
        )
    )
    assert await finish_together(arenas) == len(tables)
    totals = "SELECT played FROM tally WHERE game = 'all' AND against = 'all' ORDER BY played"
    assert await rows(arenas[0], totals) == [(4,), (4,), (4,), (12,)]
    assert (await audit(arenas[0])).differences == []


async def test_bots_on_two_ladders_are_rated_once_a_match_while_a_season_ends(arenas):
    owners = await people(arenas[0], "Ana", "Bea", "Cai")
    bots = [await enrolled_bot(arenas[0], owner, f"bot-{owner.name}") for owner in owners]
    pairs = list(itertools.combinations(bots, 2))
    assert await deal_together(arenas, pairs * 2) == await finish_together(arenas) == 6
    assert await deal_together(arenas, pairs * 4) == 12

    def end_seasons(session):
        for variant in VARIANTS:
            queries.find_ladder(session, variant).ends_at = arenas[0].clock.now_ms()

    await arenas[0].database.write(end_seasons)
    await finish_together(arenas)
    seasons = select(LadderRow.season, LadderRow.rated_matches).where(LadderRow.rated_matches > 0)
    rated = await arenas[0].database.read(lambda session: sorted(session.exec(seasons)))
    assert rated == [(1, 3), (1, 3), (2, 6), (2, 6)]
    assert (await audit(arenas[0])).differences == []


async def test_a_bots_cap_holds_across_ladders(arenas):
    ana, *others = await people(arenas[0], "Ana", "Bea", "Cai")
    capped = await enrolled_bot(arenas[0], ana, "capped", at_once=1)
    rivals = [await enrolled_bot(arenas[0], owner, f"bot-{owner.name}") for owner in others]
    assert await deal_together(arenas, [(capped, rival) for rival in rivals]) == 1


async def test_two_owners_daily_limit_holds_across_ladders_and_bots(arenas):
    owners = await people(arenas[0], "Ana", "Bea")
    for arena in arenas:
        arena.settings = Settings(ladder_daily_limit=1)
    lineups = [
        [await enrolled_bot(arenas[0], owner, f"{owner.name}-{number}") for owner in owners]
        for number in range(2)
    ]
    assert await deal_together(arenas, lineups) == 1
