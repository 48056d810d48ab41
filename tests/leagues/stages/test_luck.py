"""Luck in the standings, from real matches in a real store."""

import asyncio
import shutil
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import pytest
from sqlalchemy import update
from sqlmodel import select

from arena.competition.intervals import Sample
from arena.competition.stages.stage import Stage
from arena.competition.terms import Entrant, Terms
from arena.core.errors import Invalid
from arena.leagues import setup
from arena.leagues.browsing import get_league
from arena.leagues.exports import standings_sheet
from arena.leagues.luck import measure_luck
from arena.leagues.pages.terms_form import fields_of, first_fields, terms_in
from arena.leagues.runs import run_league
from arena.leagues.stages import browsing
from arena.matches.browsing import league_records
from arena.operations.audit import audit
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.store import luck as stored_luck
from arena.store.embedded import FILE_NAME
from arena.store.tables import FixtureSideRow, LeagueRow, MatchRow, SeatRow
from tests.leagues.stages.cup import asked, names
from tests.referee.scenes import ScriptedBot
from tests.signing_in import new_account
from tests.submitted import until


@pytest.fixture
async def arena(store):
    async with open_arena(store) as opened:
        yield opened


async def play(arena, entrants="abc", variant="truco-2p-15", on_match=None, **keys):
    field = tuple(Entrant(name, "easy") for name in entrants)
    bots = {name: ScriptedBot(lambda turn: turn.legal_actions[0]) for name in entrants}
    terms = Terms("Cup", variant, entrants=field, **{"matches_per_fixture": 2, **keys})
    await run_league(arena, terms, bots, on_match=on_match)
    return await get_league(arena, "cup")


async def change(arena, *statements):
    await arena.database.write(lambda session: [session.exec(each) for each in statements])


def another_edition(monkeypatch):
    """What is stored becomes an earlier one, whose figures were twice the new."""
    measure = stored_luck.luck_of_matches

    def halved(matches):
        return [[luck / 2 for luck in by_side] for by_side in measure(matches)]

    monkeypatch.setattr(stored_luck, "luck_of_matches", halved)
    return update(MatchRow).values(luck_edition=-1)


@pytest.mark.parametrize("variant", ["truco-4p-15", "tute-3p-3"])
async def test_adjusted_rates_follow_from_the_records(arena, variant):
    league, samples = await play(arena, variant=variant), defaultdict(Sample)
    async for record in league_records(arena, "cup"):
        for name, place, luck in zip(record.seats, record.places, record.deal_luck, strict=False):
            result = (place == 1) - luck
            samples[name] += Sample(1, result, result**2)
    for row in league.standings:
        due = (samples[row.name].mean, *samples[row.name].interval())
        assert (row.adjusted, row.adjusted_low, row.adjusted_high) == pytest.approx(due, abs=1e-5)
        assert row.adjusted != row.win_rate
        assert row.best_rank <= row.rank <= row.worst_rank
    assert (await audit(arena)).differences == []


async def test_stored_matches_get_their_luck_once_however_many_measure_it(arena):
    league = await play(arena, variant="truco-4p-15")
    await change(
        arena,
        update(MatchRow).values(luck_edition=0),
        update(SeatRow).values(deal_luck=0),
        update(FixtureSideRow).values(deal_luck=0, luck_squares=0),
    )
    before = await get_league(arena, "cup")
    assert before.summary.luck == "measuring"
    assert [row.adjusted for row in before.standings] == [r.win_rate for r in league.standings]
    assert (await audit(arena)).differences == []
    await asyncio.gather(measure_luck(arena, 1), measure_luck(arena, 1))
    assert await get_league(arena, "cup") == league
    assert (await audit(arena)).differences == []


async def test_a_later_edition_replaces_the_luck_and_moves_no_rank(arena, monkeypatch):
    old = (await play(arena)).standings
    await change(arena, another_edition(monkeypatch))
    await measure_luck(arena, 1)
    new = (await get_league(arena, "cup")).standings
    assert [(row.rank, row.id) for row in new] == [(row.rank, row.id) for row in old]
    halfway = [fmean((row.adjusted, row.win_rate)) for row in old]
    assert [row.adjusted for row in new] == pytest.approx(halfway, abs=1e-5)
    assert (await audit(arena)).differences == []


async def test_a_league_that_luck_ranked_keeps_its_edition(arena, monkeypatch):
    league = await play(arena, rank_by="adjusted")
    await change(arena, another_edition(monkeypatch))
    await measure_luck(arena, 1)
    assert await get_league(arena, "cup") == league
    assert (await audit(arena)).differences == []


@pytest.mark.parametrize(
    "column", [SeatRow.deal_luck, FixtureSideRow.deal_luck, FixtureSideRow.luck_squares]
)
async def test_the_audit_finds_altered_luck(tmp_path, column):
    async with open_arena(tmp_path) as arena:
        await play(arena, "ab")
        await change(arena, update(column.class_).values({column: column + 1}))
        assert f"{column.key} is " in str((await audit(arena)).differences[0])


@pytest.mark.slow
async def test_a_server_measures_a_released_store_after_it_has_started(tmp_path):
    shutil.copyfile(Path(__file__).parents[2] / "formats/1" / FILE_NAME, tmp_path / FILE_NAME)
    async with open_arena(tmp_path) as arena:

        async def is_measured():
            waiting = select(MatchRow.id).where(stored_luck.UNMEASURED)
            return not await arena.database.read(lambda s: s.exec(waiting).all())

        async def tables():
            over = select(LeagueRow).where(LeagueRow.finished_at.is_not(None))
            rows = await arena.database.read(
                lambda s: [r for each in s.exec(over).all() for r in browsing.ranking_of(s, each)]
            )
            return [(row.rank, row.id, row.won) for row in rows]

        before = await tables()
        async with hosting(arena):
            assert not await is_measured()
            await until(is_measured)
        assert before and await tables() == before
        assert (await audit(arena)).differences == []


async def test_nothing_shown_depends_on_withheld_luck(cup):
    await cup.start(3, players="bots", rank_by="adjusted", withhold_replays=True)
    await cup.season.until("2027-03-28T00:00")

    async def shown():
        return (
            await get_league(cup.arena, cup.season.slug),
            await standings_sheet(cup.arena, cup.season.slug, None, 1),
            await cup.season.read(browsing.ranking_of),
        )

    before = await shown()
    assert before[0].summary.luck == "withheld"
    assert {row.adjusted for row in before[0].standings} == {None}
    assert sum(row.played for row in before[0].standings) == 4
    shift = FixtureSideRow.entrant_id * 10**7
    await change(
        cup.arena, update(FixtureSideRow).values(deal_luck=FixtureSideRow.deal_luck - shift)
    )
    assert await shown() == before
    await change(
        cup.arena, update(FixtureSideRow).values(deal_luck=FixtureSideRow.deal_luck + shift)
    )
    await cup.season.until("2027-04-10T00:00")
    rates = [row.adjusted for row in (await cup.season.league()).standings]
    assert rates == sorted(rates, reverse=True)
    assert await cup.passes_the_audit()


async def test_a_ruling_takes_out_the_luck_with_the_matches(cup):
    await cup.start(2, players="bots")
    await cup.season.until("2027-03-21T00:00")
    await cup.give(await cup.between("E1", "E2"), "E2")
    rows = (await cup.season.league()).standings
    assert [(row.name, row.adjusted) for row in rows] == [("E2", 1), ("E1", 0)]
    assert await cup.passes_the_audit()


@pytest.mark.slow
async def test_a_run_that_plays_until_sure_is_resumed_within_its_cap(arena):
    keys, finished = {"rank_by": "adjusted", "sure_of": (1,), "extra_matches": 20}, []

    def stop_among_the_extras(match):
        finished.append(match)
        if len(finished) == 9:
            run.cancel()

    run = asyncio.create_task(play(arena, on_match=stop_among_the_extras, **keys))
    await asyncio.wait([run])
    assert (await get_league(arena, "cup")).standings[0].edge == "open"
    league = await play(arena, **keys)
    assert league.summary.matches_finished == 6 + 20
    assert [(row.played, row.edge) for row in league.standings] == [
        *((4, "capped"), (4, None), (4, None))
    ]
    assert sum(row.extra_played for row in league.standings) == 40
    assert (await audit(arena)).differences == []


async def into_the_extras(cup):
    await cup.start(3, players="bots", sure_of=[1], matches_per_fixture=2)
    await cup.play_round()
    return await cup.open()


async def test_extra_matches_open_at_once_and_outlast_a_ruling(cup):
    extras = await into_the_extras(cup)
    assert [(each.bracket, each.status) for each in extras] == [("extra", "open")] * 3
    first = (await cup.fixtures())[0]
    question = await asked(cup.give(first, max(names(first))))
    assert (question.what_follows.struck, len(question.what_follows.rounds_kept)) == ([], 1)
    await cup.give(first, max(names(first)), question.token)
    assert await cup.passes_the_audit()
    await cup.play_out()
    best = (await cup.season.league()).standings[0]
    assert (best.name, best.edge) == ("E1", "settled")
    assert await cup.passes_the_audit()


async def test_extra_fixtures_count_towards_a_sites_limit(cup, monkeypatch):
    monkeypatch.setattr(setup, "MAX_FIXTURES", 8)
    with pytest.raises(Invalid, match="counting the extra ones"):
        await cup.start(3, players="bots", sure_of=[1], extra_matches=16)


async def test_the_terms_say_which_places_are_played_for(arena, client):
    olga = await new_account(arena, "Olga", "organiser")
    terms = Terms("Cup", "truco-2p-15", rank_by="adjusted", sure_of=(1, 2), extra_matches=2)
    await setup.create_league(arena, olga.person, terms)
    page = (await client.get("/leagues/cup")).text
    assert "Of the champion and the first 2, with up to 2 extra matches" in page


async def test_a_withdrawal_gives_nobody_its_extra_matches(cup):
    await into_the_extras(cup)
    await cup.withdraw("E1")
    rows = (await cup.season.league()).standings
    assert [(row.adjusted, row.extra_played) for row in rows] == [(1, 0), (0.5, 0), (0, 0)]
    assert await cup.passes_the_audit()


@pytest.mark.parametrize(
    ("typed", "rank_by", "sure_of"),
    [
        ({"players": "people", "sure_of": "1"}, "wins", []),
        ({"players": "bots"}, "adjusted", []),
        ({"players": "bots", "rank_by": "wins"}, "wins", []),
        ({"players": "bots", "sure_of": " 12, 1 ;5,"}, "adjusted", [1, 5, 12]),
        ({"players": "bots", "sure_of": "1st, 5.º y 8 and 12"}, "adjusted", [1, 5, 8, 12]),
    ],
)
def test_the_form_chooses_adjusted_for_bots_and_keeps_what_was_chosen(typed, rank_by, sure_of):
    fields = first_fields(datetime.now(UTC)) | {"name": "Cup"}
    terms = terms_in(fields | typed)
    assert (terms.rank_by, list(terms.sure_of)) == (rank_by, sure_of)
    assert terms_in(fields_of(terms)) == terms


async def test_a_page_says_that_luck_is_still_being_measured(arena, client):
    await play(arena, "abcd", stages=(Stage("round-robin", groups=2),), matches_per_fixture=1)
    page = (await client.get("/leagues/cup")).text
    assert "The best in place 1" in page and "luck-pending" not in page
    await change(arena, update(MatchRow).values(luck_edition=0))
    assert "luck-pending" in (await client.get("/leagues/cup")).text


@pytest.mark.slow
async def test_the_site_plays_extra_matches_and_keeps_the_next_stage_on_its_date(cup):
    cut = {"format": "round-robin", "advance": 2, "sure_of": [2]}
    await cup.start(3, cut, {"format": "knockout"}, players="bots", extra_matches=6)
    await cup.season.until("2027-04-04T00:00")
    (final,) = await cup.open()
    assert (final.stage, final.opens_at.date().isoformat()) == (2, "2027-04-10")
    (table,) = (await cup.season.read(lambda s, league: browsing.tables_of(s, league, 1))).tables
    assert [row.edge for row in table.rows] == [None, "capped", None]
    assert sum(row.extra_played for row in table.rows) == 12
    assert await cup.passes_the_audit()
