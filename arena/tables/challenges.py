"""Sitting down against a submitted bot."""

from arena.authors.admission import call_up, require_welcome
from arena.authors.views import bot_row
from arena.core import house
from arena.core.context import Arena
from arena.core.person import Person
from arena.games import get_variant
from arena.tables.opening import count_opening, deal_for_one
from arena.tables.views import TableTerms

# A challenger's table holds one of the bot's places, so it cannot be left open for a week.
CHALLENGE_TURN_SECONDS = 120


async def challenge_bot(
    arena: Arena, person: Person, name: str, variant_name: str, address: str
) -> str:
    """Sit down against a bot: one's own, or one that is open to it. Returns the table's id."""
    variant = get_variant(variant_name)
    row = await arena.database.read(lambda session: bot_row(session, name))
    require_welcome(row, person.key)
    count_opening(arena, person, address)
    await call_up(arena, row.player_id)
    terms = TableTerms(variant.name, house.default_level(variant), CHALLENGE_TURN_SECONDS)
    return await deal_for_one(arena, person, terms, row.player_id)
