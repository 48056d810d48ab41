import asyncio
import contextlib
import json
import re
import sqlite3
import threading

import pytest

from arena.authors.submission import submit_bot
from arena.authors.views import bot_row
from arena.competition.matchmaking import Candidate
from arena.competition.ratings import first_rating
from arena.core import findings
from arena.games import get_variant
from arena.ladders.entry import prepare_ladders
from arena.ladders.pairing import deal_ranked
from arena.ladders.queries import find_ladder
from arena.leagues.clock import take_due_fixtures
from arena.leagues.fixtures.play import advance_fixture
from arena.matches.hosting import seated
from arena.matches.running import play_stored
from arena.matches.setting_aside import set_match_aside
from arena.operations.account_deletion import delete_person
from arena.operations.audit import audit
from arena.operations.restoring import restore
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.embedded import FILE_NAME
from arena.store.entries import Append, append_entries
from arena.store.matches import add_match
from arena.store.players import house_player
from arena.store.tables import PlayerRow
from tests.formats.portrait import signed_in
from tests.formats.stores import flag, written
from tests.leagues.season import Season, StillClock, at
from tests.results import enter, win

RATED = "(SELECT min(match_id) FROM ranked_match WHERE number = 1)"
TUTE = "(SELECT max(match_id) FROM ranked_match)"
LIVE = '(SELECT id FROM "match" WHERE finished_at IS NULL)'
PLAYED = """(SELECT min(id) FROM "match" WHERE ended = 'played')"""
LAST = f"match_id = {PLAYED} AND number = (SELECT max(number) FROM entry WHERE match_id = {PLAYED})"
GUEST = "(SELECT id FROM player WHERE name = 'Ñandú')"
TAMPERINGS = {
    f'UPDATE "match" SET winner = 1 - winner WHERE id = {PLAYED}': r"match \w+: winner is \d but",
    f"""UPDATE "match" SET ended = 'left' WHERE id = {PLAYED}""": "'left' but should be 'played'",
    'UPDATE "match" SET left_seat = 1 - left_seat': "left_seat is",
    f'UPDATE "match" SET seed = zeroblob(32) WHERE id = {TUTE}': "not legal in the deal that its",
    f"""UPDATE "match" SET seed = 'x' WHERE id = {PLAYED}""": "its seed is not 32 bytes",
    f'UPDATE "match" SET rules = 2 WHERE id = {PLAYED}': "unknown rules 2",
    f"""UPDATE "match" SET variant = 'mus' WHERE id = {RATED}""": "mus",
    f'UPDATE "match" SET finished_at = NULL WHERE id = {PLAYED}': "ended is 'played' but",
    f'DELETE FROM "match" WHERE id = {PLAYED}': "table seat has 2 rows whose match is missing",
    f"DELETE FROM entry WHERE match_id = {PLAYED} AND number = 2": "entry 2 of its log is missing",
    f"DELETE FROM entry WHERE {LAST}": "its log stops before the end",
    f"INSERT INTO entry (match_id, number, kind, seat, elapsed_ms)"
    f" SELECT match_id, number + 1, 'resigned', 0, 0 FROM entry WHERE {LAST}": "after its end",
    f"UPDATE entry SET action = 'banana' WHERE {LAST}": "is not legal .*'banana'",
    f"UPDATE entry SET kind = 'fled' WHERE {LAST}": "unknown kind",
    f"UPDATE entry SET action = NULL WHERE match_id = {LIVE} AND number = 3": "entry 3 is not",
    f"UPDATE entry SET fault = 'late' WHERE match_id = {RATED}": "a fault here means|already left",
    "UPDATE entry SET kind = 'absent' WHERE kind = 'resigned'": "absent without three faults",
    f"UPDATE seat SET score = score + 1 WHERE match_id = {PLAYED}": "seat 0: score is",
    f"UPDATE seat SET place = 3 - place WHERE match_id = {PLAYED}": "seat 1: place is",
    f"UPDATE seat SET listed = NOT listed WHERE match_id = {LIVE}": "seat 0: listed is",
    f"UPDATE seat SET variant = 'mus' WHERE match_id = {PLAYED}": "seat 1: variant is 'mus'",
    f"UPDATE seat SET faults = 0 WHERE match_id = {RATED}": "faults is 0 but should be 1",
    f"UPDATE seat SET score = 1 WHERE match_id = {LIVE}": "score is 1 but should be empty",
    f"DELETE FROM seat WHERE match_id = {RATED} AND seat = 1": "does not have the 2 seats",
    f"UPDATE seat SET entrant_id = NULL WHERE match_id = {PLAYED}": "is not between its entrants",
    "UPDATE fixture_side SET score_against = 0": "score_against is 0",
    "UPDATE fixture_side SET faults = 0": "'late': faults is 0",
    "UPDATE fixture_side SET ahead_of_first = ahead_of_first + 1": "'last': ahead_of_first is",
    "UPDATE entrant SET place = 9 WHERE name = 'last'": "league bots, 'last': place is 9",
    "UPDATE stage_entrant SET seed = -seed": "stage 1: its entrants are not seeded as they should",
    "UPDATE fixture SET round = round + 1": "round 2: .* is not what the draw gives",
    "DELETE FROM draw": "fixtures that no draw accounts for",
    "UPDATE fixture SET started = started + 1": "fixture 1: started is 3 but should be 2",
    "UPDATE fixture SET done = 0": "league cup, fixture 1: done is false",
    "UPDATE fixture SET unplayed = unplayed + 3": "more played or awarded than its length",
    "UPDATE fixture_side SET won = won + 1": "fixture 1, 'last': won is",
    "UPDATE fixture_side SET awarded = 0": "league cup, fixture .*: awarded is 0",
    "UPDATE league SET matches_finished = 7": "league bots: matches_finished is 7 but should be 6",
    "UPDATE league SET matches_total = 7": "matches_total is 7",
    "UPDATE league SET finished_at = NULL": "not marked as finished, but its last stage is over",
    "UPDATE rating SET value = value + 0.001 WHERE played > 0": "rating of 'Ana' .*: value is",
    "UPDATE rating SET value = 1900 WHERE played = 0": "value is 1900.0 but should be 1500.0",
    "UPDATE rating SET played = played + 1": "rating of 'lince' .*: played is 4 but should be 3",
    "DELETE FROM rating": "rating of 'Beto' .*: this is missing",
    "UPDATE rating_change SET k = k + 1": "change of 'lince' .*: k is",
    f"DELETE FROM rating_change WHERE match_id = {RATED}": "change of 'easy' .*: this is missing",
    "UPDATE ranked_match SET number = 5 WHERE number = 2": "change of 'lince' .* before is",
    "UPDATE ranked_match SET number = 9 WHERE number = 3": "no match has place 3 in its order",
    f"UPDATE ranked_match SET number = NULL WHERE match_id = {RATED}": "was never rated",
    f"DELETE FROM ranked_match WHERE match_id = {RATED}": "has no place in a ladder's order",
    "UPDATE ranked_match SET unrated = 'same-owner'": "rated, but is marked as unrated",
    "UPDATE ladder SET rated_matches = 0": "ladder tute-2p-3: rated_matches is 0 but should be 1",
    "UPDATE rivalry SET won = won + 1": "'Ana' .* against 'Beto' .*: won is",
    f"UPDATE tally SET best_streak = 4 WHERE player_id = {GUEST}": "best_streak is 4 but should",
    "UPDATE figure SET value = value + 1": "statistics of 'Ana' .*, tute .*: value is",
    "DELETE FROM achievement WHERE name = 'hat-trick'": "achievement hat-trick: this is missing",
    f"INSERT INTO achievement VALUES ({GUEST}, 'regular', {PLAYED})": "regular: no match accounts",
    f"UPDATE career_match SET number = -number WHERE player_id = {GUEST}": "first-win: match_id",
    f"DELETE FROM career_match WHERE player_id = {GUEST}": "statistics of 'Ñandú' .*is missing",
    "UPDATE bot_result SET won = won + 1": "results of version '1' in truco-2p-15 against people",
    "DELETE FROM bot_fault": "the 0 faults listed for it are not the 1 in its matches",
    "UPDATE bot_fault SET hand = hand + 1": "faults listed for it are not",
}


def opened(folder):
    return contextlib.closing(sqlite3.connect(folder / FILE_NAME))


def tamper(folder, statement):
    with opened(folder) as connection, connection:
        assert connection.execute(statement).rowcount > 0


async def audited(store):
    async with open_arena(store) as arena:
        return await audit(arena)


@pytest.fixture(scope="module")
async def scratch(tmp_path_factory):
    async with open_arena(tmp_path_factory.mktemp("scratch")) as arena:
        yield arena


@pytest.mark.parametrize("statement", TAMPERINGS)
async def test_tampering_is_caught_and_put_in_words(scratch, stocked, statement):
    folder = scratch.database.store
    with opened(stocked.folder) as original, opened(folder) as copy:
        original.backup(copy)
    tamper(folder, statement)
    differences = (await audit(scratch)).differences
    assert any(re.search(TAMPERINGS[statement], line) for line in differences), differences


def test_the_command_says_what_it_audited_and_exits_1_on_a_difference(arena, stocked, store):
    assert arena("restore", stocked.backup, *flag(store)).status == 0
    ran = arena("audit", *flag(store))
    assert ran.status == 0
    assert re.search(r"\(1 unfinished, 4 rated\), 3 leagues .*: no differences.\n$", ran.out)

    statement = "UPDATE entrant SET place = 9 WHERE name = 'late'"
    written(store, lambda session: session.connection().exec_driver_sql(statement))
    difference = "league bots, 'late': place is 9 but should be "
    ran = arena("audit", *flag(store))
    assert ran.status == 1 and difference in ran.out and ran.out.endswith("1 difference.\n")
    ran = arena("audit", "--json", *flag(store))
    (listed,) = json.loads(ran.out)["differences"]
    assert ran.status == 1 and listed.startswith(difference)


def test_a_place_with_no_store_does_not_pass(arena, postgres, tmp_path):
    with postgres.database(migrated=False) as url:
        for store in (tmp_path / "typo", url):
            for command in (["audit"], ["backup", "copy"]):
                assert "there is no store here" in arena(*command, *flag(store)).refusal()
    assert list(tmp_path.iterdir()) == []


async def test_a_wrong_entry_of_a_match_in_play_tells_nothing_of_its_cards(copied, stocked):
    tamper(copied, f"UPDATE entry SET action = '1o' WHERE match_id = {LIVE}")
    [difference] = (await audited(copied)).differences
    place = f"match {stocked.keys['unfinished']}"
    assert re.fullmatch(
        rf"{place}: entry \d is not legal in the deal that its seed gives", difference
    )


async def test_a_long_list_is_cut_and_counted_and_pages_miss_nothing(copied, monkeypatch):
    tamper(copied, "UPDATE seat SET faults = faults + 1")
    whole = await audited(copied)
    monkeypatch.setattr(findings, "MAX_LISTED", 3)
    monkeypatch.setattr(findings, "_PAGE", 1)
    cut = await audited(copied)
    assert cut.differences == whole.differences[:3]
    assert cut.difference_count == len(whole.differences) > 2 * (whole.matches - 1)


async def test_it_sees_one_moment_while_matches_finish(stocked, store):
    await restore(store, stocked.backup)
    async with open_arena(store) as arena:
        ana, _ = await signed_in(arena, stocked.keys)
        before, loop, wins = await audit(arena), asyncio.get_running_loop(), []

        def finish_another():
            if len(wins) < 2:
                wins.append(asyncio.run_coroutine_threadsafe(win(arena, ana), loop).result())

        assert await audit(arena, finish_another) == before
        after = await audit(arena)
    assert (after.matches, after.differences) == (before.matches + 2, [])


async def test_it_stops_reading_when_it_is_cancelled(copied, monkeypatch):
    monkeypatch.setattr(findings, "_PAGE", 1)
    begun, cancelled, replayed = threading.Event(), threading.Event(), []

    def on_match():
        replayed.append(begun.set())
        cancelled.wait()

    async with open_arena(copied) as arena:
        auditing = asyncio.create_task(audit(arena, on_match))
        await asyncio.to_thread(begun.wait)
        auditing.cancel()
        await asyncio.wait([auditing])
        cancelled.set()
    assert len(replayed) == 1


async def test_a_bot_that_is_erased_during_its_match_leaves_no_difference(copied, stocked):
    async with open_arena(copied, settings=Settings(bot_port=0)) as arena:
        ana, beto = await signed_in(arena, stocked.keys)
        await submit_bot(arena, ana, "puma", None)

        def deal(session):
            rows = [
                session.get(PlayerRow, bot_row(session, n).player_id) for n in ("puma", "lince")
            ]
            players, sitters = seated(session, rows)
            match = Match(new_id(), get_variant("truco-2p-15"), new_seed(), players)
            stored = add_match(session, match, sitters, now=0, bot_turn_ms=2000, kind="practice")
            enter(match, "resigned", 0)
            append_entries(session, [Append(stored.key, 1, match.entries[0])])
            return stored

        stored = await arena.database.write(deal)
        await delete_person(arena, beto, stocked.keys["password"])
        assert await play_stored(arena, stored, [])
        assert (await audit(arena)).differences == []


@pytest.mark.parametrize(
    "damage",
    [
        "INSERT INTO entry (match_id, number, seat, elapsed_ms) VALUES (:key, 99, 0, 0)",
        """UPDATE "match" SET variant = 'mus' WHERE id = :key""",
        "DELETE FROM seat WHERE match_id = :key AND seat = 1",
    ],
)
async def test_a_match_that_was_set_aside_is_listed_and_is_no_difference(tmp_path, damage):
    async with open_arena(tmp_path, StillClock(at("2027-03-01 12:00"))) as arena:
        await Season(arena).create(["easy", "random"], matches_per_fixture=1)
        arena.clock.ms = at("2027-03-20 20:00")
        for key in await take_due_fixtures(arena):
            await advance_fixture(arena, key)
        await prepare_ladders(arena)

        def deal_and_damage(session):
            keys = [house_player(session, level).id for level in ("easy", "random")]
            lineup = [Candidate(key, None, first_rating()) for key in keys]
            deal_ranked(arena, session, find_ladder(session, "truco-2p-15"), lineup)
            session.connection().exec_driver_sql(damage, [{"key": 1}, {"key": 2}])

        await arena.database.write(deal_and_damage)
        before = await audit(arena)
        assert before.unfinished == 2 and before.differences
        for key in (1, 2):
            await set_match_aside(arena, key, ValueError("it broke"))
        report = await audit(arena)
    assert [aside.cause for aside in report.set_aside] == 2 * ["ValueError: it broke"]
    assert (report.unfinished, report.rated_matches, report.differences) == (0, 0, [])
