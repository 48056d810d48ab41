"""From the first draw to a champion, and what withdrawals, no-shows and pauses do on the way."""

import asyncio
from hashlib import sha256

import pytest
from msgspec.structs import replace
from sqlalchemy import text
from sqlmodel import select

from arena.competition.stages.stage import Stage
from arena.core.errors import Invalid
from arena.core.findings import Findings
from arena.core.person import OPERATOR
from arena.ladders.seeding import present_ratings
from arena.leagues import rulings
from arena.leagues.access import withholds_replays
from arena.leagues.audit import check_leagues
from arena.leagues.entrants.entries import Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.setup import change_league, start_league
from arena.leagues.stages import browsing, progress
from arena.leagues.terms import organised_terms
from arena.matches.browsing import league_records
from arena.store.players import house_player
from arena.store.tables import BotRow, LadderRow, MatchRow, PlayerRow, RatingRow
from tests.leagues.season import at, local, simulated
from tests.leagues.stages.cup import GROUPS, KNOCKOUT, Cup, house_bots, names

SWISS = {"format": "swiss", "rounds": 3}


async def test_groups_lead_to_a_knock_out_and_only_its_end_releases_the_replays(store):
    async with simulated(store) as season:
        cup = Cup(season)
        await cup.start(6, GROUPS, {**KNOCKOUT, "third_place": True}, withhold_replays=True)
        await cup.play_round()
        assert await cup.ties() == [{"E1", "E3"}, {"E2", "E4"}]
        await cup.play_round()
        assert {f.bracket for f in await cup.open()} == {"final", "third-place"}
        summary = await cup.summary()
        assert (summary.phase, summary.matches_finished, summary.matches_total) == (
            "playing",
            8,
            10,
        )
        assert await season.read(lambda _, league: withholds_replays(league, None))

        await cup.play_round()
        assert (await cup.ranking())[:4] == [(1, "E1"), (2, "E2"), (3, "E3"), (4, "E4")]
        assert not await season.read(lambda _, league: withholds_replays(league, None))
        assert await cup.passes_the_audit()


async def test_bots_play_no_match_that_is_not_needed_and_each_stage_has_its_terms(cup):
    final = {**KNOCKOUT, "best_of": 5, "variant": "truco-2p-30", "turn_seconds": 7}
    await cup.start(5, {**SWISS, "rounds": 2, "advance": 3}, final, schedule={"every": "1 hour"})
    await cup.season.until("2027-03-21 02:00")
    assert (await cup.summary()).phase == "finished"
    for fixture in await cup.fixtures(stage=2):
        wins = sorted(side.won for side in fixture.sides)
        assert wins[1] == 3 and wins[0] < 3 and fixture.played == sum(wins)
    records = [r async for r in league_records(cup.arena, cup.season.slug, OPERATOR)]
    assert len(records) == (await cup.summary()).matches_total
    assert {(r.stage, r.round, r.variant, r.turn_seconds) for r in records} == {
        (1, 1, "truco-2p-15", 2),
        (1, 2, "truco-2p-15", 2),
        (2, 1, "truco-2p-30", 7),
        (2, 2, "truco-2p-30", 7),
    }
    assert await cup.passes_the_audit()


async def test_rounds_keep_to_the_schedule_and_one_drawn_late_is_only_an_invitation(cup):
    people = [f"E{number}" for number in range(1, 9)]
    await cup.season.accounts(*people)
    await cup.start(people, KNOCKOUT)
    await cup.play_round()
    semi, _ = await cup.open()
    assert (local(semi.set_at.timestamp() * 1000), semi.fallback_at) == ("2027-03-27 20:00", None)

    cup.arena.clock.ms = at("2027-04-04 11:00")
    await cup.play_round()
    (final,) = await cup.open()
    times = [
        local(t.timestamp() * 1000) for t in (final.set_at, final.fallback_at, final.closes_at)
    ]
    assert times == ["2027-04-04 11:00", "2027-04-05 11:00", "2027-04-10 20:00"]


async def test_a_knock_out_that_nobody_comes_to_still_ends_with_the_best_seed(cup):
    await cup.season.accounts("E1", "E2", "E3")
    await cup.start(["E1", "E2", "E3"], {**KNOCKOUT, "best_of": 3})
    await cup.season.until("2027-04-30 00:00")
    assert [f.settled_by for f in await cup.fixtures()] == ["no-show", "no-show"]
    assert await cup.ranking() == [(1, "E1"), (2, "E2"), (3, "E3")]
    assert await cup.passes_the_audit()


@pytest.mark.parametrize("leaves_in_play", [False, True])
async def test_leading_a_best_of_three_and_then_leaving_loses_it(cup, leaves_in_play):
    season = cup.season
    await season.accounts("E1", "E2")
    await cup.start(["E1", "E2"], {**KNOCKOUT, "best_of": 3})
    await season.until("2027-03-20 20:00")
    fixture = await season.fixture("E1")
    await season.come(fixture, "E1", "E2")
    await season.lose(fixture, "E2")
    if leaves_in_play:
        await season.come(fixture, "E1", "E2")
        await cup.withdraw("E1")
        await season.over(fixture)
    else:
        await season.come(fixture, "E2")
        await season.until("2027-03-20 20:16")
    (final,) = await cup.fixtures()
    assert {side.name: side.won for side in final.sides} == {"E1": 1, "E2": 2}
    assert await cup.ranking() == [(1, "E2"), (2, "E1")]
    assert await cup.passes_the_audit()


async def test_one_that_withdraws_never_goes_on_and_one_that_is_out_keeps_its_place(cup):
    await cup.start(6, {**SWISS, "rounds": 2, "advance": 4}, KNOCKOUT)
    await cup.play_round()
    await cup.give(next(f for f in await cup.open() if "E1" in names(f)), "E1")
    await cup.withdraw("E1")
    await cup.play_round()
    first, second = await cup.open()
    assert "E1" not in names(first) + names(second)

    stays, goes = names(first)
    await cup.give(first, stays)
    await cup.withdraw(goes)
    await cup.withdraw(stays)
    await cup.play_out()
    ranks = {name: rank for rank, name in await cup.ranking()}
    assert ranks[stays] > 1 and ranks[goes] == 3 and ranks["E1"] == 5
    assert await cup.passes_the_audit()


async def test_annulment_in_a_later_round_robin_leaves_the_earlier_stage_alone(cup):
    await cup.start(6, {**SWISS, "rounds": 1, "advance": 3}, {"format": "round-robin"})
    await cup.play_round()
    await cup.withdraw("E1")
    await cup.play_out()
    tables = [
        await cup.season.read(lambda s, row, n=n: browsing.tables_of(s, row, n)) for n in (1, 2)
    ]
    assert [len(stage.tables[0].rows) for stage in tables] == [6, 2]
    assert (await cup.ranking())[2] == (3, "E1")
    assert await cup.passes_the_audit()


async def test_nothing_is_drawn_in_a_pause(cup):
    await cup.start(4, KNOCKOUT)
    await rulings.pause_league(*cup.signed, "checking the slips")
    await cup.play_round()
    await cup.give(await cup.between("E1", "E4"), "E4")
    assert await cup.open() == [] and (await cup.summary()).phase == "paused"
    await rulings.resume_league(*cup.signed, "checked")
    assert await cup.ties() == [{"E4", "E2"}]


async def test_a_play_off_decides_the_title_and_adds_nothing_to_the_table(cup):
    await cup.start(3, {"format": "round-robin"}, last_resort="play-off")
    for winner, loser in (("E1", "E2"), ("E2", "E3"), ("E3", "E1")):
        await cup.give(await cup.between(winner, loser), winner)
    assert [fixture.bracket for fixture in await cup.open()] == ["play-off"]
    await cup.play_out()
    champion, *rest = (await cup.season.league()).standings
    assert (champion.name, champion.tie_break, champion.played) == ("E1", "play-off", 2)
    assert all(row.rank > 1 for row in rest)
    assert await cup.passes_the_audit()


async def test_a_knock_out_takes_no_result_without_a_winner(cup):
    await cup.start(2, {**KNOCKOUT, "best_of": 3})
    for wins in ([1, 1], [2, 2], [1, 0], [3, 0], [0, 0]):
        with pytest.raises(Invalid, match="needs a winner: give one side 2"):
            await rulings.set_result(*cup.signed, 1, "slip", wins)


async def test_the_seed_is_promised_before_the_start_and_gives_the_draw(cup):
    await cup.season.create(house_bots(8), stages=[KNOCKOUT], seeding="draw")
    before = await cup.summary()
    assert before.draw_seed is None
    await start_league(cup.arena, cup.season.organiser, cup.season.slug)
    league = await cup.season.league()
    seed = league.summary.draw_seed
    assert sha256(seed.encode()).hexdigest() == before.draw_seed_hash
    by_lot = sorted(
        league.standings, key=lambda r: sha256(f"{seed}:seeding:{r.id}".encode()).digest()
    )
    assert [row.seed for row in by_lot] == list(range(1, 9))


async def test_ratings_seed_the_rated_first_and_later_ratings_leave_the_audit_content(cup):
    def rate(session):
        keys = {level: house_player(session, level).id for level in ("easy", "normal")}
        ladder = LadderRow(variant="truco-2p-15", pinned_id=keys["easy"], opened_at=0, paired_at=0)
        session.add(ladder)
        session.flush()
        fixed = {"experience": 9, "variance": 1, "unanchored": 0, "run": 0, "played": 9}
        for level, value in (("easy", 1400), ("normal", 1600)):
            whose = {"player_id": keys[level], "is_person": False, "is_pinned": False}
            session.add(RatingRow(ladder_id=ladder.id, value=value, **whose, **fixed))
        return present_ratings(session, "truco-2p-30", keys.values())

    assert await cup.arena.database.write(rate) == {}
    await cup.start(["random", "easy", "normal"], KNOCKOUT, seeding="rating")
    seeds = {row.name: row.seed for row in (await cup.season.league()).standings}
    assert seeds == {"normal": 1, "easy": 2, "random": 3}
    await cup.arena.database.write(lambda s: s.execute(text("UPDATE rating SET value = -value")))
    assert await cup.passes_the_audit()


@pytest.mark.slow
async def test_a_large_round_is_drawn_aside_once_and_afresh_if_a_result_changes_meanwhile(
    store, monkeypatch
):
    monkeypatch.setattr(progress, "MOST_DRAWN_IN_PLACE", 4)
    async with simulated(store) as season:
        cup = Cup(season)
        await cup.start(6, SWISS)
        await cup.play_round()
        assert await cup.open() == [] and await cup.passes_the_audit()

        real, corrections = progress.next_step_aside, [(await cup.fixtures())[0]]

        async def overtaken(state):
            step = await real(state)
            while corrections:
                await cup.give(fixture := corrections.pop(), max(names(fixture)))
            return step

        monkeypatch.setattr(progress, "next_step_aside", overtaken)
        key = await season.read(lambda _, league: league.id)
        await asyncio.gather(*(progress.draw_aside(cup.arena, key) for _ in range(2)))
        assert [fixture.round for fixture in await cup.fixtures()] == [1, 1, 1, 2, 2, 2]
        assert await cup.passes_the_audit()

        await cup.play_round()
        monkeypatch.setattr(progress, "next_step_aside", real)
        await season.work()
        assert [fixture.round for fixture in await cup.open()] == [3, 3, 3]
        assert await season.read(lambda session, _: session.exec(select(MatchRow)).all()) == []


def _swapped(stage, round):
    """Two fixtures of a round exchange their second sides."""
    of_round = f"SELECT id FROM fixture WHERE stage = {stage} AND round = {round} ORDER BY id"
    sides = f"FROM fixture_side WHERE side = 1 AND fixture_id IN ({of_round} LIMIT 2)"
    return [
        f"CREATE TEMP TABLE both_sides AS SELECT sum(entrant_id) AS n {sides}",
        "UPDATE fixture_side SET entrant_id = (SELECT n FROM both_sides) - entrant_id"
        f" WHERE side = 1 AND fixture_id IN ({of_round} LIMIT 2)",
    ]


@pytest.mark.parametrize(
    ("statements", "difference"),
    [
        (_swapped(1, 2), "stage 1, round 2: 'E"),
        (_swapped(2, 1), "stage 2, round 1: 'E"),
        (["UPDATE bye SET entrant_id = 1 WHERE round = 1"], "the bye of 'E1' is not what the draw"),
        (["DELETE FROM bye WHERE round = 2"], "is missing"),
        (["UPDATE stage_entrant SET seed = -seed WHERE stage = 2"], "not seeded as they should be"),
        (["UPDATE league SET draw_seed = 'another'"], "stage 1: its entrants are not seeded"),
        (["UPDATE league SET finished_at = 1"], "is marked as finished, but its last stage is not"),
    ],
)
async def test_the_audit_finds_a_draw_that_was_tampered_with(cup, statements, difference):
    seeding = "draw" if "draw_seed" in statements[0] else "list"
    await cup.start(11, {**SWISS, "rounds": 2, "advance": 4}, KNOCKOUT, seeding=seeding)
    await cup.play_round()
    await cup.play_round()
    assert await cup.passes_the_audit()

    def tamper(session):
        for statement in statements:
            session.execute(text(statement))
        check_leagues(findings := Findings(session, lambda: True))
        return findings.listed

    assert difference in "\n".join(await cup.arena.database.write(tamper))


async def test_a_stage_cannot_be_added_in_a_variant_that_an_entered_bot_does_not_play(cup):
    await cup.season.create(house_bots(2))
    signed = cup.arena, cup.season.organiser, cup.season.slug

    def enter_a_picky_bot(session):
        player = PlayerRow(public_id="picky", kind="bot", name="picky")
        session.add(player)
        session.flush()
        bot = {"name_key": "picky", "owner_id": signed[1].key, "variants": "truco-2p-15"}
        limits = {"max_at_once": 1, "max_per_day": 1}
        session.add(
            BotRow(player_id=player.id, secret="-", passed=True, created_at=0, **bot, **limits)
        )

    await cup.arena.database.write(enter_a_picky_bot)
    await add_entries(*signed, [Entry((Member("bot", "picky"),))])
    terms = await organised_terms(*signed)
    longer = replace(terms, stages=(Stage("knockout", variant="truco-2p-30"),))
    with pytest.raises(Invalid, match="picky does not play truco-2p-30"):
        await change_league(*signed, longer)
