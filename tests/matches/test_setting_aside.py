"""A match that cannot be played on is cancelled and reported, and the rest go on."""

import asyncio
import json
from pathlib import Path

import httpx
import pytest
from sqlalchemy import text
from sqlmodel import select

from arena.competition.matchmaking import Candidate
from arena.competition.ratings import first_rating
from arena.competition.terms import read_terms
from arena.core.errors import Refused
from arena.ladders.entry import prepare_ladders
from arena.ladders.pairing import deal_ranked
from arena.ladders.queries import find_ladder
from arena.leagues.clock import take_due_fixtures
from arena.leagues.fixtures.play import advance_fixture
from arena.leagues.runs import run_league
from arena.matches.browsing import get_match
from arena.matches.feeds import open_feed
from arena.matches.jobs.runners import LocalRunners
from arena.matches.moves import make_move
from arena.matches.setting_aside import CRASH_RETRY_SECONDS
from arena.operations.audit import audit
from arena.referee.match import Entry
from arena.referee.verify import verify
from arena.server.opening import open_arena
from arena.store.entries import Append, append_entries, read_entries
from arena.store.matches import Unplayable, load_match
from arena.store.players import house_player
from arena.store.tables import MatchRow, RatingRow, SetAsideRow
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.browser import serving_site
from tests.commands import arena as command  # noqa: F401
from tests.commands import league_file, records_in
from tests.leagues.season import Season, StillClock, at, simulated
from tests.people import ADDRESS, new_person
from tests.referee.scenes import ScriptedBot
from tests.submitted import finished, until

THIRD = "WHERE match_id = :key AND number = 3"
# With how many of the four entries can still be replayed, and a word of the cause.
DAMAGE = [
    (f"UPDATE entry SET action = 'banana' {THIRD}", 2, "banana"),
    (f"DELETE FROM entry {THIRD}", 2, "does not continue"),
    (f"UPDATE entry SET seat = 1 - seat {THIRD}", 2, "out of turn"),
    ("UPDATE entry SET kind = 'sneezed' WHERE match_id = :key AND number = 4", 3, "unknown kind"),
    (f"UPDATE entry SET fault = 'sneezed' {THIRD}", 2, "unknown kind, seat or fault"),
    (f"UPDATE entry SET kind = 'takeover', seat = 7 {THIRD}", 2, "unknown kind, seat"),
    ('UPDATE "match" SET rules = 99 WHERE id = :key', 0, "unknown rules 99"),
]


def damaged(session, key, damage):
    """Plays a match to its fourth entry, and harms it. Returns its id and its log as left."""
    row = session.get_one(MatchRow, key)
    match = load_match(session, row).match
    while len(match.entries) < 4:
        seat, action = match.state.to_act, match.state.default_action()
        entry = Entry(match.next_number, "action", seat, row.started_at, action)
        append_entries(session, [Append(key, None, entry)])
        match.apply(entry)
    session.connection().execute(text(damage), {"key": key})
    return match.id, [(e.number, e.kind, e.seat, e.action) for e in read_entries(session, key)]


async def kept_log(arena, key):
    row = await arena.database.read(lambda session: session.get_one(SetAsideRow, key))
    return [(e["number"], e["kind"], e["seat"], e["action"]) for e in json.loads(row.log)]


async def causes(arena):
    """By match, from an audit that must have nothing else to report."""
    report = await audit(arena)
    assert (report.differences, report.unfinished) == ([], 0)
    return {aside.match_id: aside.cause for aside in report.set_aside}


def actions_in(record):
    return sum(len(hand["actions"]) for hand in record["hands"])


async def dealt_and_left(arena, terms):
    """Stops a `league run` as soon as each of its matches is dealt."""

    class Asleep(ScriptedBot):
        async def decide(self, turn, *, urgent=False):
            self.turns.append(turn)
            await asyncio.Event().wait()

    bot = Asleep()
    running = asyncio.create_task(run_league(arena, terms, {"a": bot, "b": bot}))
    await until(lambda: len(bot.turns) == terms.matches_per_fixture)
    running.cancel()
    await asyncio.wait([running])


def test_league_run_sets_damaged_matches_aside_and_finishes(store, tmp_path, command, caplog):  # noqa: F811
    bots = {"a": "random", "b": "random"}
    file = league_file(tmp_path, bots, matches_per_fixture=len(DAMAGE) + 3)

    def harm(session):
        unseated = {"key": len(DAMAGE) + 1}
        session.connection().execute(text("DELETE FROM seat WHERE match_id = :key"), unseated)
        return [damaged(session, key, each[0]) for key, each in enumerate(DAMAGE, 1)]

    async def prepare():
        async with open_arena(store) as arena:
            await dealt_and_left(arena, read_terms(file))
            return await arena.database.write(harm)

    async def look():
        async with open_arena(store) as arena:
            logs = [await kept_log(arena, key) for key in range(1, len(DAMAGE) + 1)]
            return logs, await causes(arena)

    harmed = asyncio.run(prepare())
    where = ("--data", store) if isinstance(store, Path) else ("--database", store.text)
    standings = command("league", "run", file, *where, "--out", "out.jsonl", "--json").json()
    assert [row["played"] for row in standings] == [2, 2]
    assert command("verify", "out.jsonl").status == 0

    logs, reported = asyncio.run(look())
    assert logs == [log for _, log in harmed] and len(reported) == len(DAMAGE) + 1
    assert all(f"match {match_id} was set aside" in caplog.text for match_id in reported)
    records = {record["id"]: record for record in records_in(tmp_path / "out.jsonl")}
    for (match_id, _), (_, sound, cause) in zip(harmed, DAMAGE, strict=True):
        record = records.pop(match_id)
        assert (record["ended"], record["set_aside"]) == ("cancelled", True)
        assert actions_in(record) == sound and cause in reported[match_id]
    # The match with no seats has no record.
    assert [(r["ended"], "set_aside" in r) for r in records.values()] == [("played", False)] * 2


@pytest.mark.slow
async def test_a_hosted_league_goes_on_and_the_pages_say_what_happened(store):
    async with open_arena(store, StillClock(at("2027-03-01 12:00"))) as arena:
        season = Season(arena)
        await season.create(["easy", "random"], matches_per_fixture=3)
        arena.clock.ms = at("2027-03-20 20:00")
        for _ in range(2):
            await advance_fixture(arena, *await take_due_fixtures(arena))
        match_id, log = await arena.database.write(lambda s: damaged(s, 1, DAMAGE[0][0]))
        no_seat = "DELETE FROM seat WHERE match_id = :key AND seat = 1"
        unseated, _ = await arena.database.write(lambda s: damaged(s, 2, no_seat))

        arena.queue = runners = LocalRunners(arena)
        await runners.resume()
        await season.work()
        await runners.close()
        assert (await season.league()).summary.finished_at is not None
        assert [played for played, _ in (await season.table()).values()] == [1, 1]
        assert (await causes(arena)).keys() == {match_id, unseated}
        assert await kept_log(arena, 1) == log

        async with (
            serving_site(arena) as site,
            httpx.AsyncClient(base_url=site, trust_env=False) as client,
        ):
            page = await client.get(f"/matches/{match_id}")
            assert page.status_code == 200 and "could not be resumed" in page.text
            record = (await client.get(f"/api/v1/matches/{match_id}/record")).json()
            assert record["set_aside"] and actions_in(record) == 2
            assert "banana" not in page.text + json.dumps(record)
            assert "damaged and set aside" in (await client.get(f"/matches/{unseated}")).text
            refusal = await client.get(f"/api/v1/matches/{unseated}/record")
            assert refusal.status_code == 409 and "set aside" in refusal.text
            for path in ("/matches", f"/leagues/{season.slug}", "/leagues/cup/fixtures/1"):
                assert (await client.get(path)).status_code == 200


async def test_a_parked_match_is_set_aside_when_its_player_comes_back(store, monkeypatch):
    monkeypatch.setattr("arena.referee.loop.PARK_AFTER_SECONDS", 0)
    async with simulated(store) as season:
        arena = season.arena
        ana = await new_person(arena, "Ana")
        table_id = await play_computer(arena, ana, TableTerms("truco-2p-15", "easy"), ADDRESS)

        async def is_parked():
            return not await arena.database.read(lambda s: s.get_one(MatchRow, 1).queued)

        await until(is_parked)
        match_id, log = await arena.database.write(lambda s: damaged(s, 1, DAMAGE[0][0]))
        with pytest.raises(Unplayable):
            await open_feed(arena, ana, match_id)
        verify(await finished(arena, match_id))
        assert (await open_feed(arena, ana, match_id)).latest.outcome.ended == "cancelled"
        assert (await get_table(arena, ana, table_id)).phase == "over"
        with pytest.raises(Refused, match="the match is over"):
            await make_move(arena, ana, match_id, 2, "4c")
        assert await kept_log(arena, 1) == log and list(await causes(arena)) == [match_id]


class Crashing(ScriptedBot):
    """Raises, as only a defect of ours could, at the third turn of the first match that it sees."""

    def __init__(self, times):
        super().__init__()
        self.times, self.crashes = times, 0

    async def decide(self, turn, *, urgent=False):
        answer = await super().decide(turn)
        is_cursed = turn.match_id == self.turns[0].match_id and len(turn.view.actions) == 2
        if is_cursed and self.crashes < self.times:
            self.crashes += 1
            raise KeyError("a defect")
        return answer


ALWAYS = len(CRASH_RETRY_SECONDS) + 1


async def test_a_ranked_match_whose_runner_keeps_crashing_is_not_rated(store):
    async with simulated(store) as season:
        arena = season.arena
        await prepare_ladders(arena)

        def deal(session):
            keys = [house_player(session, level).id for level in ("easy", "random")]
            lineup = [Candidate(key, None, first_rating()) for key in keys]
            return deal_ranked(arena, session, find_ladder(session, "truco-2p-15"), lineup).match.id

        async def played_by(bot):
            arena.house._bots.update(easy=bot, random=bot)
            match_id = await arena.database.write(deal)
            await finished(arena, match_id)
            assert bot.crashes == bot.times
            return await get_match(arena, match_id)

        def ratings(session):
            return [row.model_dump() for row in session.exec(select(RatingRow))]

        before = await arena.database.read(ratings)
        cursed = await played_by(Crashing(ALWAYS))
        assert cursed.ended == "cancelled" and await arena.database.read(ratings) == before
        assert len(await kept_log(arena, 1)) == 2

        recovered = await played_by(Crashing(ALWAYS - 1))
        assert recovered.ended == "played" and await arena.database.read(ratings) != before
        assert not any(seat.faults for seat in (*cursed.seats, *recovered.seats))
        assert await causes(arena) == {cursed.id: "KeyError: 'a defect'"}


async def test_league_run_outlasts_a_match_that_keeps_crashing(store, tmp_path):
    terms = read_terms(league_file(tmp_path, {"a": "easy", "b": "easy"}, matches_per_fixture=3))
    async with simulated(store) as season:
        bot, ended = Crashing(ALWAYS), []
        await run_league(season.arena, terms, {"a": bot, "b": bot}, on_match=ended.append)
        assert [match.outcome.ended for match in ended] == ["played"] * 2
        assert await causes(season.arena) == {bot.turns[0].match_id: "KeyError: 'a defect'"}
        assert bot.crashes == ALWAYS
