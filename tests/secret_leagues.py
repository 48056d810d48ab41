"""Short ways to a bot's or a person's finished matches in a league that hides them."""

from types import SimpleNamespace

from msgspec.structs import replace
from sqlalchemy import update
from sqlmodel import select

from arena.accounts.queries import player_row
from arena.authors.submission import submit_bot
from arena.store.tables import EntrantRow, MatchRow, SeatRow


async def paper_bot(arena, owner):
    """One that is never called: its matches are played for it."""
    arena.settings = replace(arena.settings, bot_port=0)
    bot = (await submit_bot(arena, owner, "lince", None)).bot
    key = await arena.database.read(lambda session: player_row(session, bot.id).id)
    return SimpleNamespace(id=bot.id, key=key)


async def move_into_league(arena, *matches):
    """Make finished matches the only league's."""

    def write(session):
        entrant, keys = session.exec(select(EntrantRow)).first(), [m.key for m in matches]
        moved = update(MatchRow).where(MatchRow.id.in_(keys))
        session.exec(moved.values(league_id=entrant.league_id))
        seats = update(SeatRow).where(SeatRow.match_id.in_(keys))
        session.exec(seats.values(entrant_id=entrant.id))

    await arena.database.write(write)
