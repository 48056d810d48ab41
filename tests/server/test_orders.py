"""Lists keep their order whichever way a database happens to walk its rows."""

import json

import pytest
from sqlalchemy import Engine, event

from arena.authors.queries import bots_of, mark_down
from arena.authors.submission import submit_bot
from arena.authors.views import my_down_bots
from arena.operations.account_export import export_person
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.tables.opening import open_room
from arena.tables.talk.chat import say
from arena.tables.talk.presence import connected
from arena.tables.views import TableTerms
from tests.people import ADDRESS
from tests.signing_in import new_account


@pytest.fixture
async def arena(tmp_path):
    """SQLite gives rows in the order of their keys unless told not to, and PostgreSQL need not."""

    def walk_backwards(connection, _):
        connection.execute("PRAGMA reverse_unordered_selects=ON")

    event.listen(Engine, "connect", walk_backwards)
    try:
        async with open_arena(tmp_path, settings=Settings(bot_port=0)) as opened:
            yield opened
    finally:
        event.remove(Engine, "connect", walk_backwards)


async def test_an_export_has_tables_and_chat_oldest_first(arena):
    ana = (await new_account(arena, "Ana")).person
    variants, lines = ["truco-2p-15", "tute-2p-3"], ["quiero", "no quiero"]
    for variant, line in zip(variants, lines, strict=True):
        table_id = await open_room(arena, ana, TableTerms(variant, "easy"), ADDRESS)
        async with connected(arena, ana, table_id) as listener:
            await say(arena, listener, "0" * 16, line)
    exported = json.loads(b"".join([piece async for piece in await export_person(arena, ana)]))
    assert [line["text"] for line in exported["chat"]] == lines
    assert [table["variant"] for table in exported["tables_hosted"]] == variants


async def test_an_owner_is_warned_of_bots_oldest_first(arena):
    ana = (await new_account(arena, "Ana")).person
    for name in ("zorro", "gato"):
        await submit_bot(arena, ana, name, None)
    await arena.database.write(lambda s: [mark_down(bot, "gone", 1) for bot in bots_of(s, ana.key)])
    assert await my_down_bots(arena, ana) == ["zorro", "gato"]
