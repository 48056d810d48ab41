"""Owners who let their bots play, for tests that are about something else."""

from sqlmodel import select

from arena.core.person import Person
from arena.leagues.entrants import bot_requests
from arena.store.tables import BotRow


async def agree_to_all(arena):
    for key in await arena.database.read(lambda s: set(s.exec(select(BotRow.owner_id)))):
        owner = Person(key=key, id="", name="", is_guest=False)
        for request in await bot_requests.list_requests(arena, owner):
            await bot_requests.agree(arena, owner, request.id)
