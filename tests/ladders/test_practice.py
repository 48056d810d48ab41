"""A class's practice ladder, matches between classmates, and the faults that their teacher sees."""

from random import Random

import msgspec
import pytest
from msgspec.structs import replace
from sqlmodel import select

from arena.authors.figures import bot_faults
from arena.authors.submission import BotChanges, change_bot, submit_bot
from arena.core.context import Greeting
from arena.core.errors import Forbidden, NotFound, Refused
from arena.ladders.entry import open_ladder, prepare_ladders, set_enrolled
from arena.ladders.faults import class_bots, class_faults
from arena.ladders.pairing import deal_proposal, tables_for_bots
from arena.ladders.practice import get_classroom, practise
from arena.ladders.views import get_standings, list_ladders, ratings_of_player
from arena.leagues.clock import take_due_fixtures
from arena.leagues.fixtures.play import advance_fixture
from arena.leagues.setup import delete_league, start_league
from arena.matches.browsing import get_match, get_record, list_matches
from arena.matches.moves import append_composed
from arena.matches.running import play_stored
from arena.operations.audit import audit
from arena.protocol.messages import Description
from arena.referee.match import Entry
from arena.seats.guard import AddressGuard
from arena.series.setup import NewSeries, create_series
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.entries import Append
from arena.store.matches import find_match, load_match
from arena.store.tables import BotResultRow, BotRow
from tests.leagues.season import Season, StillClock, at

BOT_HOST = "127.0.0.1"
OWNERS = {"lince": "Ana", "puma": "Bea", "zorro": "Eve"}


async def greet(_key):
    """Nothing is dialled: the tests write the bots' moves."""
    return Greeting(Description(version="1", variants=("truco",)), 1)


@pytest.fixture
async def course(store):
    """Ana and Bea are in Olga's members-only league, and on its ladder. Eve is not."""
    settings = Settings(ladder_matches_per_minute=60, ladder_daily_limit=1)
    async with open_arena(store, StillClock(at("2027-03-01 12:00")), settings) as arena:
        arena.bot_lines.guard, arena.bot_lines.greet = AddressGuard(["127.0.0.1"]), greet
        course = Season(arena)
        await course.accounts(*OWNERS.values())
        course.bots = {
            name: (await submit_bot(arena, course.people[owner], name, f"{BOT_HOST}:50051")).bot.id
            for name, owner in OWNERS.items()
        }

        def pass_the_check(session):
            for bot in session.exec(select(BotRow)):
                bot.passed, bot.check_asked, bot.version, bot.variants = True, False, "1", "truco"

        await arena.database.write(pass_the_check)
        await course.create(["lince", "puma"], players="bots", visibility="members")
        course.address = await open_ladder(arena, course.organiser, f"league-{course.slug}")
        for name in ("lince", "puma"):
            owner = course.people[OWNERS[name]]
            await set_enrolled(arena, owner, course.address, course.bots[name], True)
        yield course


async def fault_and_lose(arena, match_id):
    """Whoever is first to act has a fault. Returns its name."""
    stored = await arena.database.read(lambda s: load_match(s, find_match(s, match_id)))
    match, seat = stored.match, stored.match.state.to_act
    action = match.state.default_action()
    entry = Entry(match.next_number, "action", seat, 0, action, note="a traceback", fault="error")
    match.apply(entry)
    assert await arena.appender.append(Append(stored.key, None, entry))
    await append_composed(arena, match_id, lambda _: Entry(match.next_number, "resigned", seat, 0))
    stored = await arena.database.read(lambda s: load_match(s, find_match(s, match_id)))
    assert await play_stored(arena, stored, [])
    return match.players[seat].name


async def next_table(course):
    course.arena.clock.ms += 2000
    found = await tables_for_bots(course.arena, (), Random(course.arena.clock.ms))
    return found[0] if found else None


async def test_only_the_class_enters_and_sees_its_ladder(course):
    arena, (ana, _, eve, olga), address = course.arena, course.people.values(), course.address
    with pytest.raises(NotFound):
        await set_enrolled(arena, eve, address, course.bots["zorro"], True)
    with pytest.raises(Forbidden):
        await set_enrolled(arena, ana, address, ana.id, True)
    played = []
    for _ in range(12):
        played.append(await deal_proposal(arena, await next_table(course)))
        await fault_and_lose(arena, played[-1])
    rungs = (await get_standings(arena, address, viewer=olga)).items
    assert {r.name for r in rungs if r.kind == "bot" and r.played} == {"lince", "puma"}
    for look in (get_standings(arena, address, viewer=eve), get_match(arena, played[0], eve)):
        with pytest.raises(NotFound):
            await look
    await prepare_ladders(arena)
    assert address not in [ladder.address for ladder in await list_ladders(arena)]
    assert await ratings_of_player(arena, course.bots["lince"]) == []
    assert (await list_matches(arena)).items == []
    assert await arena.database.read(lambda s: s.exec(select(BotResultRow)).all()) == []
    assert (await audit(arena)).differences == []


async def test_practice_keeps_within_caps_and_gives_way_to_the_league(course):
    arena, (ana, bea, _, olga), address = course.arena, course.people.values(), course.address
    await change_bot(arena, bea, "puma", BotChanges(max_at_once=4, max_per_day=6))
    with pytest.raises(Refused, match="not on this class's ladder"):
        await practise(arena, ana, address, "lince", "zorro", 1)
    with pytest.raises(Refused, match="up to 2 matches at once"):
        await practise(arena, ana, address, "lince", "puma", 3)
    for match_id in await practise(arena, ana, address, "lince", "puma", 2):
        await fault_and_lose(arena, match_id)
        assert (await get_match(arena, match_id, bea)).rating.unrated == "practice"
    assert len((await get_classroom(arena, address, bea)).requested) == 2
    with pytest.raises(Refused, match="no more challenges today"):
        await practise(arena, ana, address, "lince", "puma", 2)

    arena.clock.ms = at("2027-03-20 19:59")
    await change_bot(arena, bea, "puma", BotChanges(max_at_once=1))
    await practise(arena, ana, address, "lince", "puma", 1)
    await start_league(arena, olga, course.slug)
    arena.clock.ms = at("2027-03-20 20:00")
    for key in await take_due_fixtures(arena):
        await advance_fixture(arena, key)
    assert len((await list_matches(arena, league=course.slug, viewer=olga)).items) == 1
    assert await next_table(course) is None
    with pytest.raises(Refused, match="playing a league match"):
        await practise(arena, ana, address, "lince", "puma", 1)


async def test_the_teacher_sees_faults_in_the_class_and_never_their_causes(course):
    arena, (ana, _, _, olga), address = course.arena, course.people.values(), course.address
    [practice] = await practise(arena, ana, address, "lince", "puma", 1)
    first = await fault_and_lose(arena, practice)
    await start_league(arena, olga, course.slug)
    arena.clock.ms = at("2027-03-20 20:00")
    for key in await take_due_fixtures(arena):
        await advance_fixture(arena, key)
    [fixture] = (await list_matches(arena, league=course.slug, viewer=olga)).items
    second = await fault_and_lose(arena, fixture.id)
    faults, bots = await class_faults(arena, olga, address), await class_bots(arena, olga, address)
    found = [(fault.bot, fault.in_practice, fault.reason) for fault in faults.items]
    assert found == [(second, False, "error"), (first, True, "error")]
    assert {bot.name: (bot.in_league, bot.in_practice) for bot in bots} == {
        name: (name == second, name == first) for name in ("lince", "puma")
    }
    seen = msgspec.json.encode([faults, bots, await get_record(arena, practice, olga)]).decode()
    assert "traceback" not in seen and BOT_HOST not in seen
    own = await bot_faults(arena, course.people[OWNERS[first]], first)
    assert own.items[0].cause == "a traceback"
    with pytest.raises(Forbidden):
        await class_faults(arena, replace(ana, role="organiser"), address)

    series = await create_series(arena, olga, NewSeries("Course", "members", course.slug))
    of_series = await class_faults(arena, olga, f"series-{series}")
    assert [fault.match_id for fault in of_series.items] == [fixture.id]
    await open_ladder(arena, olga, f"series-{series}")
    await set_enrolled(arena, ana, f"series-{series}", course.bots["lince"], True)


async def test_a_deleted_leagues_practice_stops_and_stays_private(course):
    arena, (ana, _, eve, olga), address = course.arena, course.people.values(), course.address
    [match_id] = await practise(arena, ana, address, "lince", "puma", 1)
    await delete_league(arena, olga, course.slug)
    await fault_and_lose(arena, match_id)
    assert await next_table(course) is None
    assert (await get_record(arena, match_id, ana)).players
    with pytest.raises(NotFound):
        await get_match(arena, match_id, eve)
    assert (await audit(arena)).differences == []
