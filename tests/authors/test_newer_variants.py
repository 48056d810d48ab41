# ruff: noqa: F811
"""A site seats a bot in a variant newer than the first twenty only after checking it there."""

import pytest

from arena.authors.practice import start_practice
from arena.authors.submission import ask_for_check, submit_bot
from arena.core.errors import Refused
from arena.sdk import Bot
from arena.sdk.server import serving
from tests.submitted import ada, arena, bot_in, finished  # noqa: F401


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
async def test_a_bot_that_comes_to_name_brisca_plays_it_once_it_is_checked_again(arena, ada):
    async def practice(variant):
        return await start_practice(arena, ada, "lince", variant, "easy", 1)

    claims = ["truco-2p-15"]
    bot = Bot(lambda turn: turn.legal_actions[0], owner="Ada", variants=claims)
    async with serving(bot, "127.0.0.1", 0) as port:
        await submit_bot(arena, ada, "lince", f"127.0.0.1:{port}")
        assert (await bot_in(arena, ada, "lince", "ready")).variants == claims
    claims += ["brisca-2p-1", "tute-2p-3"]
    async with serving(bot, "127.0.0.1", port):
        await finished(arena, *await practice("truco-2p-15"))
        assert (await bot_in(arena, ada, "lince", "ready")).variants == ["truco-2p-15", "tute-2p-3"]
        with pytest.raises(Refused, match="does not play"):
            await practice("brisca-2p-1")
        await ask_for_check(arena, ada, "lince")
        assert "brisca-2p-1" in (await bot_in(arena, ada, "lince", "ready")).variants
        record = await finished(arena, *await practice("brisca-2p-1"))
    assert (record.ended, record.faults) == ("played", [])
