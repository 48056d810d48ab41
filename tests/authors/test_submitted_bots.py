# ruff: noqa: F811
import pytest
from msgspec import UNSET
from msgspec.structs import replace
from sqlmodel import col, select, update

from arena.authors.checks import take_due_checks
from arena.authors.figures import bot_faults, bot_latency, bot_results
from arena.authors.practice import start_practice
from arena.authors.submission import (
    BotChanges,
    ask_for_check,
    change_bot,
    retire_bot,
    rotate_credential,
    submit_bot,
)
from arena.authors.views import OwnBot, get_bot, list_bots, my_down_bots
from arena.core.errors import Forbidden, Invalid, Refused, TooMany, Unauthorized
from arena.matches.moves import resign
from arena.store.tables import BotRow, EntryRow, SeatRow
from arena.tables.challenges import challenge_bot
from arena.tables.changes import ask_rematch
from arena.tables.views import get_table
from tests.people import ADDRESS, play_out, skip, table_in
from tests.signing_in import new_account, new_guest
from tests.submitted import ada, arena, bot_in, dialled_in, finished, folder, until  # noqa: F401


@pytest.fixture
async def eve(arena):
    return (await new_account(arena, "Eve")).person


async def submitted(arena, owner, folder):
    address = await folder.serve(owner.name.lower())
    issued = await submit_bot(arena, owner, "lince", address)
    await bot_in(arena, owner, "lince", "ready")
    return issued, address.rpartition(":")[2]


async def practice(arena, owner, matches=1, variant="truco-2p-15"):
    return await start_practice(arena, owner, "lince", variant, "easy", matches)


async def test_nobody_can_enter_or_question_anothers_bot(arena, ada, eve, folder):
    address = await folder.serve("Ada")
    await submit_bot(arena, eve, "stolen", address)
    bot = await bot_in(arena, eve, "stolen", "failed")
    assert [check.name for check in bot.report.checks if check.status == "failed"] == ["owner"]
    assert (bot.report.description, bot.version, folder.turns()) == (None, None, [])
    with pytest.raises(Refused, match="not passed"):
        await start_practice(arena, eve, "stolen", "truco-2p-15", "easy", 1)
    assert (await list_bots(arena)).items == []


async def test_every_call_carries_the_secret_and_rotating_it_ends_the_old(arena, ada, folder):
    issued, port = await submitted(arena, ada, folder)
    assert (await get_bot(arena, ada, "lince")).checks_secret is False
    await folder.stop()
    await folder.serve("Ada", port, issued.secret)
    await ask_for_check(arena, ada, "lince")
    assert (await bot_in(arena, ada, "lince", "ready")).checks_secret is True
    assert (await finished(arena, *await practice(arena, ada))).faults == []

    assert (await rotate_credential(arena, ada, "lince")).secret not in (None, issued.secret)
    with pytest.raises(Refused, match="not answering"):
        await practice(arena, ada)
    assert "secret" in (await bot_in(arena, ada, "lince", "down")).down_cause


async def test_a_bot_that_is_down_is_paused_and_comes_back_at_its_new_version(arena, ada, folder):
    _, port = await submitted(arena, ada, folder)
    await finished(arena, *await practice(arena, ada))
    skip(arena, 30 * 24 * 3600)
    assert await take_due_checks(arena) == [], "a bot with nothing to play is not polled"
    await folder.stop()
    with pytest.raises(Refused, match="not answering"):
        await practice(arena, ada)
    assert await my_down_bots(arena, ada) == ["lince"]
    assert "refused" in (await get_bot(arena, ada, "lince")).down_cause

    (folder.path / "version").write_text("2")
    await folder.serve("Ada", port)
    skip(arena, 60)
    await bot_in(arena, ada, "lince", "ready")
    assert await my_down_bots(arena, ada) == []
    for match_id in await practice(arena, ada, 2, "truco-4p-15"):
        await finished(arena, match_id)
    results = await bot_results(arena, "lince")
    assert [(r.version, r.variant, r.opponent, r.played) for r in results] == [
        ("2", "truco-4p-15", "easy", 2),
        ("1", "truco-2p-15", "easy", 1),
    ]


async def test_only_the_owner_sees_notes_faults_and_times(arena, ada, eve, folder):
    await dialled_in(arena, ada, folder)
    (match_id,) = await practice(arena, ada)
    assert {note.text for note in (await finished(arena, match_id, ada)).notes} == {
        "a private thought"
    }
    assert (await finished(arena, match_id, eve)).notes is UNSET
    assert not isinstance(await get_bot(arena, eve, "lince"), OwnBot)

    (folder.path / "cheat").touch()
    record = await finished(arena, *await practice(arena, ada))
    faults = (await bot_faults(arena, ada, "lince")).items
    assert [(f.hand, f.action, f.reason) for f in reversed(faults)] == [
        (f.hand, f.action, "illegal") for f in record.faults
    ]
    assert len(faults) == 3 and "'banana' is not a card" in faults[0].cause
    latency = await bot_latency(arena, ada, "lince")
    assert latency.turns > 3 and latency.p50 <= latency.p99 <= latency.max
    for ask in (bot_faults, bot_latency, ask_for_check, rotate_credential, retire_bot):
        with pytest.raises(Forbidden):
            await ask(arena, eve, "lince")


async def test_latency_counts_every_turn_that_took_the_same_time(arena, ada, folder):
    await dialled_in(arena, ada, folder)
    for _ in range(3):
        await finished(arena, *await practice(arena, ada))
    turns = (await bot_latency(arena, ada, "lince")).turns

    def slow_one_turn(session):
        session.exec(update(EntryRow).where(col(EntryRow.took_ms).is_not(None)).values(took_ms=7))
        own = select(EntryRow).join(SeatRow, SeatRow.match_id == EntryRow.match_id)
        own = own.join(BotRow, BotRow.player_id == SeatRow.player_id)
        entries = session.exec(
            own.where(SeatRow.seat == EntryRow.seat, EntryRow.took_ms == 7)
        ).all()
        entries[0].took_ms = 900
        return len(entries)

    assert await arena.database.write(slow_one_turn) == turns
    latency = await bot_latency(arena, ada, "lince")
    assert (latency.turns, latency.p50, latency.max) == (turns, 7, 900)


async def test_a_bot_that_stops_answering_in_a_match_is_told_why_and_taken_off(arena, ada, folder):
    await dialled_in(arena, ada, folder)
    arena.settings = replace(arena.settings, bot_turn_seconds=0.1)
    (folder.path / "hold").touch()
    record = await finished(arena, *await practice(arena, ada))
    assert (record.left_by, [fault.reason for fault in record.faults]) == ("absent", ["late"] * 3)
    assert "the way there and back takes" in (await bot_in(arena, ada, "lince", "down")).down_cause


async def test_pausing_and_caps_stop_only_new_matches(arena, ada, folder):
    await dialled_in(arena, ada, folder)
    await change_bot(arena, ada, "lince", BotChanges(max_at_once=2, max_per_day=3))
    with pytest.raises(Refused, match="does not play"):
        await practice(arena, ada, variant="tute-2p-3")
    (folder.path / "hold").touch()
    playing = await practice(arena, ada, 2)
    with pytest.raises(Refused, match="at once is 2"):
        await practice(arena, ada)
    await change_bot(arena, ada, "lince", BotChanges(paused=True))
    (folder.path / "hold").unlink()
    assert [(await finished(arena, match_id)).ended for match_id in playing] == ["played"] * 2
    with pytest.raises(Refused, match="paused"):
        await practice(arena, ada)
    await change_bot(arena, ada, "lince", BotChanges(paused=False))
    with pytest.raises(Refused, match="a day is 3"):
        await practice(arena, ada, 2)
    skip(arena, 24 * 3600)
    assert len(await practice(arena, ada, 2)) == 2


async def test_people_play_a_bot_that_is_their_own_or_open_to_them(arena, ada, eve, folder):
    arena.rates.spend = lambda *_: None  # A test moves faster than any person may.
    await dialled_in(arena, ada, folder)
    with pytest.raises(Forbidden):
        await challenge_bot(arena, eve, "lince", "truco-2p-15", ADDRESS)
    table_id = await challenge_bot(arena, ada, "lince", "truco-4p-15", ADDRESS)
    match_id = (await get_table(arena, ada, table_id)).match_id
    await play_out(arena, ada, match_id)
    assert (await finished(arena, match_id)).seats == ["Ada", "lince", "easy", "lince"]

    await change_bot(arena, ada, "lince", BotChanges(open_to_challenges=True))
    table_id = await challenge_bot(arena, eve, "LINCE", "truco-2p-15", ADDRESS)
    await resign(arena, eve, (await get_table(arena, eve, table_id)).match_id)
    await table_in(arena, eve, table_id, "over")
    await change_bot(arena, ada, "lince", BotChanges(open_to_challenges=False))
    with pytest.raises(Forbidden):
        await ask_rematch(arena, eve, table_id)


async def test_bad_submissions_are_refused_with_the_cause(arena, ada):
    await submit_bot(arena, ada, "lince", None)
    for name, address, error, cause in [
        ("Lince", None, Refused, "taken"),
        ("easy", None, Refused, "taken"),
        ("../x", None, Invalid, "2 to 32"),
        ("puma", "example.org", Invalid, "needs a port"),
        ("puma", "bot.py", Invalid, "needs a port"),
    ]:
        with pytest.raises(error, match=cause):
            await submit_bot(arena, ada, name, address)
    with pytest.raises(Unauthorized):
        await submit_bot(arena, (await new_guest(arena)).person, "puma", None)
    for number in range(9):
        await submit_bot(arena, ada, f"puma-{number}", None)
    with pytest.raises(Refused, match="10 bots"):
        await submit_bot(arena, ada, "puma", None)
    await retire_bot(arena, ada, "lince")
    assert (await submit_bot(arena, ada, "puma", None)).token


async def test_checks_are_limited_for_each_account(arena, ada, eve):
    for owner in (ada, eve):
        await submit_bot(arena, owner, owner.name, None)
    for _ in range(10):
        with pytest.raises(Refused):
            await ask_for_check(arena, ada, "Ada")
    with pytest.raises(TooMany):
        await ask_for_check(arena, ada, "Ada")
    with pytest.raises(Refused):
        await ask_for_check(arena, eve, "Eve")
