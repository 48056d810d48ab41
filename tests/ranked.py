"""Ranked matches for tests: dealt as a ladder deals them, with a chosen result."""

from sqlmodel import select

from arena.competition.matchmaking import Candidate
from arena.competition.ratings import first_rating
from arena.ladders.pairing import deal_ranked
from arena.ladders.queries import find_ladder
from arena.matches.running import finish
from arena.store.entries import Append, append_entries
from arena.store.tables import BotRow, PlayerRow, RankedMatchRow
from tests.results import enter


async def ranked(arena, player_ids, loser=1, variant="truco-2p-15", ending="resigned", play=None):
    """Returns the id of a finished match, at which everybody was sent their cards."""

    def candidate(session, player_id):
        row = session.exec(select(PlayerRow).where(PlayerRow.public_id == player_id)).one()
        bot, is_person = session.get(BotRow, row.id), row.kind == "person"
        owner = bot.owner_id if bot else row.id if is_person else None
        return Candidate(row.id, owner, first_rating(is_person=is_person))

    def write(session):
        lineup = [candidate(session, player_id) for player_id in player_ids]
        stored = deal_ranked(arena, session, find_ladder(session, variant), lineup)
        session.get(RankedMatchRow, stored.key).unseen_seats = 0
        play(stored.match) if play else enter(stored.match, ending, loser)
        append_entries(session, [Append(stored.key, 1, entry) for entry in stored.match.entries])
        assert finish(arena, session, stored, arena.clock.now_ms())
        return stored.match.id

    return await arena.database.write(write)
