"""What becomes of bots when their owner is suspended or deleted, or takes their data."""

import pytest

from arena.authors.figures import bot_results
from arena.authors.practice import start_practice
from arena.authors.queries import find_bot
from arena.authors.submission import BotChanges, change_bot, submit_bot
from arena.authors.views import get_bot, list_bots
from arena.core.errors import Refused
from arena.errors import ArenaError
from arena.operations import administration
from arena.operations.account_deletion import delete_person
from arena.store.tables import BotRow
from arena.tables.challenges import challenge_bot
from tests.signing_in import PASSWORD
from tests.submitted import bot_in, dialled_in, finished, said


def everything_stored(session):
    tables = BotRow.metadata.tables.values()
    return repr([tuple(row) for t in tables for row in session.connection().execute(t.select())])


async def test_a_suspended_owners_bots_neither_play_nor_dial_in_until_restored(
    arena, ada, eve, folder
):
    token, process = await dialled_in(arena, ada.person, folder)
    await submit_bot(arena, ada.person, "gato", await folder.serve("Ada"))
    await bot_in(arena, ada.person, "gato", "ready")
    await change_bot(arena, ada.person, "gato", BotChanges(open_to_challenges=True))
    called = await arena.database.read(lambda session: find_bot(session, "gato").player_id)

    await administration.suspend(arena, ada.person.id)
    await said(process, "suspended")
    await said(await folder.dial(arena, token), "suspended")
    with pytest.raises(Refused, match="gato is paused"):
        await challenge_bot(arena, eve.person, "gato", "truco-2p-15", "here")
    with pytest.raises(ArenaError, match="suspended"):
        await arena.bot_lines.greet(called)
    assert (await list_bots(arena)).items == []

    await administration.restore(arena, ada.person.id)
    await folder.dial(arena, token)
    await bot_in(arena, ada.person, "lince", "ready")
    assert await challenge_bot(arena, eve.person, "gato", "truco-2p-15", "here")


async def test_bots_are_exported_without_credentials_and_erased_with_their_account(
    arena, ada, eve, folder
):
    token, process = await dialled_in(arena, ada.person, folder)
    address = await folder.serve("Ada")
    secret = (await submit_bot(arena, ada.person, "gato", address)).secret
    [played] = await start_practice(arena, ada.person, "lince", "truco-2p-15", "random", 1)
    await finished(arena, played)
    old_id = (await get_bot(arena, None, "lince")).id
    row = await arena.database.read(lambda session: find_bot(session, "lince"))

    export = await ada.get("/account/export")
    assert [(b["name"], b["address"]) for b in export.json()["bots"]] == [
        ("lince", None),
        ("gato", address),
    ]
    credentials = [secret, row.secret, row.token_hash]
    assert [each for each in (token, *credentials) if each in export.text] == []

    traces = ["'lince'", "'gato'", address, "a private thought", old_id, *credentials]
    stored = await arena.database.read(everything_stored)
    assert [trace for trace in traces if trace not in stored] == []
    await delete_person(arena, ada.person, PASSWORD)
    await said(process, "token")
    stored = await arena.database.read(everything_stored)
    assert [trace for trace in traces if trace in stored] == []

    record = await finished(arena, played)
    erased = record.players[record.seats.index("Bot anónimo")].id
    assert (await eve.get(f"/players/{erased}")).status_code == 200
    for path in ("/bots/lince", f"/bots/DELETED {row.player_id}", f"/players/{old_id}"):
        assert (await eve.get(path)).status_code == 404
    await submit_bot(arena, eve.person, "lince", None)
    assert await bot_results(arena, "lince") == []
