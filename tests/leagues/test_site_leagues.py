# ruff: noqa: F811
import pytest
from msgspec.structs import replace
from sqlmodel import select

from arena.authors.submission import BotChanges, change_bot
from arena.competition.terms import terms_from
from arena.core.errors import Forbidden, Invalid, NotFound, Refused
from arena.core.person import OPERATOR
from arena.errors import ArenaError
from arena.leagues import rulings
from arena.leagues.browsing import get_league
from arena.leagues.entrants.entries import (
    BadEntry,
    Entry,
    accept_invitation,
    add_entries,
    approve_entrant,
    join_league,
)
from arena.leagues.entrants.lineups import Member
from arena.leagues.entrants.withdrawal import withdraw
from arena.leagues.fixtures.meeting import propose_time
from arena.leagues.setup import create_league, plan_league, start_league
from arena.matches.browsing import Withheld, get_match, get_record, league_records
from arena.matches.feeds import open_feed
from arena.referee.verify import verify
from arena.store.tables import BotRow, EntrantPlayerRow, PlayerRow
from tests.consenting import agree_to_all
from tests.leagues.season import at, local, simulated
from tests.people import play_out, skip
from tests.signing_in import new_account
from tests.submitted import ada, arena, bot_in, dialled_in, folder, until  # noqa: F401

MINUTE = 60_000


@pytest.fixture
async def season(store):
    async with simulated(store) as season:
        await season.accounts("Ana", "Beto", "Caro", "Dani")
        yield season


async def absent_bot(season, name, owner):
    """A bot that passed the check once, and is not dialled in."""

    def write(session):
        player = PlayerRow(public_id=name, kind="bot", name=name)
        session.add(player)
        session.flush()
        caps = {"max_at_once": 1, "max_per_day": 1, "created_at": 0, "secret": ""}
        owner_id = season.people[owner].key
        session.add(
            BotRow(
                player_id=player.id,
                owner_id=owner_id,
                name_key=name,
                passed=True,
                version="1",
                **caps,
            )
        )

    await season.arena.database.write(write)


def entry(*members):
    return Entry(tuple(Member(*member.split(":")) for member in members))


@pytest.mark.slow
async def test_a_season_runs_to_its_end_through_absences_downtime_and_both_clock_changes(season):
    await absent_bot(season, "ghost", "Dani")
    entrants = ["Ana", "Beto", "Caro", "easy", "random", "ghost"]
    await season.create(entrants, {"every": "4 weeks", "window": "7 days"}, legs=2)
    planned = await plan_league(season.arena, season.organiser, season.slug)
    assert {fixture.opens.hour for fixture in planned} == {20}
    offsets = [f.opens.utcoffset().seconds // 3600 for f in planned[::3]]
    assert offsets == [1, 2, 2, 2, 2, 2, 2, 2, 2, 1]

    # Ana always comes and wins. Beto never comes. Caro comes, loses, and leaves after round 6.
    for number, opens in enumerate((fixture.opens for fixture in planned[::3]), 1):
        day = opens.strftime("%Y-%m-%d")
        if number == 3:
            await season.until(f"{day} 19:00")
            await season.down_until(f"{day} 23:30")
            season.arena.clock.ms = at(f"{day} 20:00") + 24 * 60 * MINUTE
            await season.work()
        else:
            await season.until(f"{day} 20:00")
        for fixture, names in await season.fixtures():
            if fixture.round == number and fixture.to_deal:
                await season.come(fixture, *{"Ana", "Caro"}.intersection(names))
                if await season.in_play(fixture) and "Caro" in names:
                    await season.lose(fixture, "Caro")
                elif matches := await season.in_play(fixture):
                    await play_out(season.arena, season.people["Ana"], matches[0].public_id)
                    await season.over(fixture)
        # An absent bot is tried every few seconds; these few tries stand for them all.
        for minutes in (15, 8 * 24 * 60):
            season.arena.clock.ms += minutes * MINUTE
            await season.work()
        if number == 6:
            caro = await season.entrant_id("Caro")
            await withdraw(season.arena, season.people["Caro"], season.slug, caro)

    league, table = await season.league(), await season.table()
    assert (league.summary.matches_finished, league.summary.matches_total) == (30, 30)
    assert league.summary.finished_at is not None
    assert {played for played, _ in table.values()} == {10}
    settled = {}
    for fixture, names in await season.fixtures():
        settled.setdefault(frozenset(names), []).append(fixture.settled_by)
    assert settled[frozenset({"Beto", "ghost"})] == ["no-show"] * 2
    assert settled[frozenset({"Beto", "Ana"})] == ["walkover"] * 2
    assert settled[frozenset({"ghost", "easy"})] == ["walkover"] * 2
    assert settled[frozenset({"random", "easy"})] == [None] * 2
    assert sum(how.count("withdrawal") for how in settled.values()) == 4
    assert table["Beto"][1] + table["ghost"][1] <= 2, "all that they can have is Caro's walkovers"
    assert table["Ana"][1] >= 6

    opened = [(event.round, local(event.at_ms)[-5:]) for event in await season.log("round-opened")]
    assert opened == [(n, "23:30" if n == 3 else "20:00") for n in range(1, 11)]
    assert len(await season.log("outage")) == 1
    records = [record async for record in league_records(season.arena, season.slug)]
    assert len(records) == sum(how.count(None) for how in settled.values())
    for record in records:
        verify(record)
    assert await season.totals_follow_from_the_stored_matches()


async def test_the_side_that_is_there_wins_by_walkover_only_after_the_grace(season):
    await season.create(["Ana", "Beto"], matches_per_fixture=3)
    await season.until("2027-03-20 20:00")
    fixture = await season.fixture("Ana")
    await season.come(fixture, "Ana")
    await season.until("2027-03-20 20:14")
    await season.come(fixture, "Ana", "Beto")
    await season.lose(fixture, "Ana")
    await season.come(fixture, "Ana")
    await season.until("2027-03-20 20:28")
    assert await season.table() == {"Ana": (1, 0), "Beto": (1, 1)}
    await season.until("2027-03-20 20:29")
    assert await season.table() == {"Ana": (3, 2), "Beto": (3, 1)}


async def test_people_who_both_miss_the_time_can_meet_until_the_window_closes(season):
    await season.create(["Ana", "Beto"], legs=2)
    await season.until("2027-03-25 09:00")
    first, second = (row for row, _ in await season.fixtures())
    with pytest.raises(Refused, match="not opened"):
        await season.come(second, "Ana")
    await season.come(first, "Ana")
    await season.until("2027-03-25 09:05")
    await season.come(first, "Beto")
    assert await season.in_play(first) == [], "Ana's page has not been heard from for minutes"
    await season.come(first, "Ana")
    await season.lose(first, "Beto")
    await season.until("2027-04-03 20:00")
    assert await season.table() == {"Ana": (2, 1), "Beto": (2, 0)}


async def test_a_time_moves_within_its_window_when_every_side_with_people_agrees(season):
    await season.create(["Ana", "Beto"])
    await start_league(season.arena, season.organiser, season.slug)

    async def propose(name, time):
        return await propose_time(season.arena, season.people[name], season.slug, 1, at(time))

    for time in ("2027-03-20 19:59", "2027-03-27 19:50"):
        with pytest.raises(Invalid, match="window"):
            await propose("Ana", time)
    with pytest.raises(Forbidden):
        await propose("Caro", "2027-03-22 18:00")
    assert not await propose("Ana", "2027-03-22 18:00")
    assert not await propose("Beto", "2027-03-23 18:00")
    assert await propose("Ana", "2027-03-23 18:00")
    await season.until("2027-03-20 20:00")
    await season.come(await season.fixture("Ana"), "Ana")
    await season.until("2027-03-23 17:00")
    assert not (await season.fixture("Ana")).done


@pytest.mark.parametrize(
    ("down", "up", "set_time", "closes"),
    [
        ("2027-03-20 20:05", "2027-03-20 20:10", "2027-03-20 20:10", "2027-03-27 20:05"),
        ("2027-03-20 19:00", "2027-03-21 03:00", "2027-03-21 20:00", "2027-03-28 04:00"),
        ("2027-03-19 10:00", "2027-04-10 12:00", "2027-04-10 20:00", "2027-04-17 12:00"),
        ("2027-03-18 10:00", "2027-03-19 10:00", "2027-03-20 20:00", "2027-03-27 20:00"),
    ],
)
@pytest.mark.parametrize("cause", ["outage", "pause"])
async def test_downtime_and_pauses_give_back_their_time(season, cause, down, up, set_time, closes):
    await season.create(["Ana", "easy"])
    await start_league(season.arena, season.organiser, season.slug)
    await season.until(down)
    if cause == "outage":
        await season.down_until(up)
    else:
        await rulings.pause_league(season.arena, season.organiser, season.slug, "Exams")
        await season.until(up)
        await rulings.resume_league(season.arena, season.organiser, season.slug, "Over")
    fixture = await season.fixture("Ana")
    assert (local(fixture.set_at), local(fixture.closes_at), fixture.done) == (
        set_time,
        closes,
        False,
    )


async def test_an_early_withdrawal_is_annulled_and_rejoining_is_closed(season):
    await season.create(["Ana", "easy", "easy#2", "random"], entry="open")
    await season.until("2027-03-21 20:00")
    assert (await season.table())["Ana"] == (1, 0)
    ana, entrant = season.people["Ana"], await season.entrant_id("Ana")
    with pytest.raises(Forbidden):
        await withdraw(season.arena, season.people["Beto"], season.slug, entrant)
    await withdraw(season.arena, ana, season.slug, entrant)
    with pytest.raises(Refused, match="closed"):
        await join_league(season.arena, ana, season.slug, entry("person:Ana"))
    await season.until("2027-04-04 20:00")
    table = await season.table()
    assert ({played for played, _ in table.values()}, sum(won for _, won in table.values())) == (
        {2},
        3,
    )
    assert "Ana" not in table and (await season.league()).summary.finished_at is not None
    assert await season.totals_follow_from_the_stored_matches()


async def test_rulings_change_the_standings_and_no_record(season):
    await season.create(["Ana", "Beto"], matches_per_fixture=2)
    await season.until("2027-03-20 20:00")
    fixture, args = await season.fixture("Ana"), (season.arena, season.organiser, season.slug, 1)
    await season.come(fixture, "Ana", "Beto")
    await season.lose(fixture, "Ana")
    (before,) = [record async for record in league_records(season.arena, season.slug)]
    await season.come(fixture, "Ana", "Beto")
    (interrupted,) = await season.in_play(fixture)

    for reason, wins, error in (("", [2, 0], "reason"), ("Why", [2, 1], "2 at most")):
        with pytest.raises(Invalid, match=error):
            await rulings.set_result(*args, reason, wins)
    with pytest.raises(Forbidden):
        await rulings.set_result(season.arena, season.people["Ana"], season.slug, 1, "Mine", [2, 0])
    names = (await season.fixtures())[0][1]
    await rulings.set_result(*args, "Beto was coached", [2 * (name == "Ana") for name in names])

    async def cancelled():
        return (await get_match(season.arena, interrupted.public_id)).ended == "cancelled"

    await until(cancelled)
    assert await season.table() == {"Ana": (2, 2), "Beto": (2, 0)}
    assert await get_record(season.arena, before.id) == replace(before, overruled=True)

    await rulings.replay_fixture(*args, "On appeal", at("2027-04-01 18:00"), at("2027-04-02 18:00"))
    assert await season.table() == {"Ana": (0, 0), "Beto": (0, 0)}
    assert (await season.league()).summary.finished_at is None
    await rulings.reschedule(
        *args[:3], "Holiday", at("2027-04-08 18:00"), at("2027-04-09 18:00"), round=1
    )
    await season.until("2027-04-08 18:00")
    await season.come(fixture, "Beto")
    await season.until("2027-04-08 18:15")
    assert await season.table() == {"Ana": (2, 0), "Beto": (2, 2)}
    reasons = [event.reason for event in await season.log() if event.reason]
    assert reasons == ["Beto was coached", "On appeal", "Holiday"]
    assert await season.totals_follow_from_the_stored_matches()


async def test_pairs_join_by_approval_and_invitation_and_a_partner_can_be_substituted(season):
    await absent_bot(season, "ghost", "Dani")
    await season.create(variant="tute-4p-3", entry="approval")
    arena, olga, slug, people = season.arena, season.organiser, season.slug, season.people
    for name, members, error in [
        ("Ana", ("person:Ana", "person:Beto"), "only yourself"),
        ("Ana", ("person:Ana",), "in pairs"),
        ("Ana", ("person:Ana", "person:Ana"), "own partner"),
        ("Dani", ("bot:ghost",), "share cards"),
        ("Dani", ("person:Dani", "bot:ghost"), "share cards"),
    ]:
        with pytest.raises(ArenaError, match=error):
            await join_league(arena, people[name], slug, entry(*members))
    pair = await join_league(arena, people["Ana"], slug, entry("person:Ana", "invitee:Beto"))
    await approve_entrant(arena, olga, slug, pair)
    await join_league(arena, people["Dani"], slug, entry("person:Dani", "bot:easy"))
    with pytest.raises(BadEntry, match="already in") as refusal:
        await add_entries(arena, olga, slug, [entry("bot:easy"), entry("person:Ana", "bot:easy")])
    assert refusal.value.index == 1
    await add_entries(arena, olga, slug, [entry("bot:random")])
    invited = select(EntrantPlayerRow.invitation).where(EntrantPlayerRow.player_id.is_(None))
    token = await arena.database.read(lambda session: session.exec(invited).one())
    for _ in range(2):
        assert await accept_invitation(arena, people["Beto"], token) == slug
    with pytest.raises(Refused, match="already used"):
        await accept_invitation(arena, people["Caro"], token)

    await season.until("2027-03-20 20:00")
    assert set(await season.table()) == {"Ana & Beto", "random"}, "Dani was never approved"
    await rulings.substitute(arena, olga, slug, pair, 1, Member("person", "Caro"), "Beto is ill")
    fixture = await season.fixture("Ana & Caro")
    await season.come(fixture, "Ana", "Caro")
    (match,) = await season.in_play(fixture)
    names = [seat.name for seat in (await get_match(arena, match.public_id)).seats]
    assert {tuple(names[::2]), tuple(names[1::2])} == {("Ana", "Caro"), ("random", "random")}


async def test_at_tables_of_three_an_owner_has_one_entrant_and_two_who_come_both_win(season):
    await absent_bot(season, "ghost", "Ana")
    with pytest.raises(BadEntry, match="second entrant"):
        await season.create(["Ana", "ghost", "easy"], variant="tute-3p-3")
    await season.create(["Ana", "Beto", "easy"], variant="tute-3p-3")
    await season.until("2027-03-20 20:00")
    await season.come(await season.fixture("Ana"), "Ana")
    await season.until("2027-03-20 20:15")
    assert await season.table() == {"Ana": (1, 1), "easy": (1, 1), "Beto": (1, 0)}


async def test_members_only_and_withheld_replays(season):
    await season.create(["Ana", "Beto"], legs=2, visibility="members", withhold_replays=True)
    await season.until("2027-03-20 20:00")
    arena, ana, caro = season.arena, season.people["Ana"], season.people["Caro"]
    fixture = await season.fixture("Ana")
    await season.come(fixture, "Ana", "Beto")
    match_id = (await season.in_play(fixture))[0].public_id
    await season.lose(fixture, "Ana")
    for outsider in (None, caro):
        for look in (
            get_match(arena, match_id, outsider),
            open_feed(arena, outsider, match_id),
            get_league(arena, season.slug, outsider),
        ):
            with pytest.raises(NotFound):
                await look
    with pytest.raises(Withheld):
        await get_record(arena, match_id, ana)
    assert (await get_record(arena, match_id, season.organiser)).id == match_id
    await season.until("2027-04-04 20:00")
    assert (await get_record(arena, match_id, ana)).id == match_id


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ({"first_round": "2026-01-01T20:00"}, "already be over"),
        ({"entries_close": "2027-02-01T20:00"}, "already have closed"),
        ({"entries_close": "2027-03-21T20:00"}, "no later than first_round"),
        ({"every": "20 minutes"}, "every must be at least 30 minutes"),
        ({"window": "10 minutes"}, "window must be at least 30 minutes"),
        ({"window": "soon"}, "window must be 1 or more"),
    ],
)
async def test_an_impossible_schedule_is_refused_with_the_cause(season, schedule, cause):
    with pytest.raises(ArenaError, match=cause):
        await season.create([], schedule)


async def test_a_league_with_too_few_entrants_says_so_once_and_can_start_late(season):
    await season.create(["Ana"], entry="open")
    await season.until("2027-03-22 09:00")
    assert [event.kind for event in await season.log()] == ["not-started"]
    await add_entries(season.arena, season.organiser, season.slug, [entry("bot:easy")])
    await start_league(season.arena, season.organiser, season.slug)
    await season.work()
    assert local((await season.fixture("Ana")).set_at) == "2027-03-22 09:00"


async def test_a_real_bot_is_tried_again_holds_up_nobody_and_keeps_its_version(arena, ada, folder):
    token, _ = await dialled_in(arena, ada, folder)
    await change_bot(arena, ada, "lince", BotChanges(max_at_once=1))
    await folder.stop()
    olga = (await new_account(arena, "Olga", "organiser")).person
    entrants = [{"name": name, "bot": name} for name in ("lince", "easy", "random")]
    values = {"name": "Cup", "variant": "truco-2p-15", "turn_seconds": 60, "entrants": entrants}
    terms = replace(terms_from(values), matches_per_fixture=3, lock_versions=True)

    async def played(slug, matches):
        async def look():
            skip(arena, 5)
            arena.changes.publish("leagues")
            league = await get_league(arena, slug, OPERATOR)
            return league.summary.matches_finished >= matches and league

        return {row.name: (row.played, row.won) for row in (await until(look)).standings}

    slug = await create_league(arena, olga, terms)
    await agree_to_all(arena)
    await start_league(arena, olga, slug)
    assert (await played(slug, 3))["lince"] == (0, 0)
    await folder.dial(arena, token)
    assert (await played(slug, 9))["lince"][0] == 6

    await folder.stop()
    await bot_in(arena, ada, "lince", "offline")
    slug = await create_league(arena, olga, terms)
    await agree_to_all(arena)
    await start_league(arena, olga, slug)
    (folder.path / "version").write_text("2")
    await folder.dial(arena, token)
    await bot_in(arena, ada, "lince", "ready")
    skip(arena, 7 * 24 * 3600)
    assert (await played(slug, 9))["lince"] == (6, 0)
    assert len([record async for record in league_records(arena, slug)]) == 3
