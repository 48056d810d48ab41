"""Dealing a table's next match."""

from sqlmodel import Session

from arena.games import get_variant
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id
from arena.service.bot_admission import admit, require_welcome
from arena.service.context import Arena
from arena.service.hosted_matches import seated
from arena.store import card_tables
from arena.store.matches import add_match
from arena.store.players import house_player
from arena.store.tables import PlayerRow, TableRow


def deal_match(arena: Arena, session: Session, table: TableRow) -> int:
    """Start a match with those who are seated, and the computer elsewhere. Returns its key."""
    variant, now = get_variant(table.variant), arena.clock.now_ms()
    taken: dict[int, PlayerRow] = {}
    if table.rival_id is not None:
        require_welcome(admit(session, table.rival_id, variant, now), table.host_id)
        rival = session.get_one(PlayerRow, table.rival_id)
        taken = dict.fromkeys(range(1, variant.players, variant.sides), rival)
    for chair, player in card_tables.chairs_of(session, table.id):
        chair.wants_rematch = False
        taken[chair.seat] = player
    rows = [taken.get(s) or house_player(session, table.level) for s in range(variant.players)]
    players, sitters = seated(session, rows)
    table.gathering, table.active_at = False, now
    return add_match(
        session,
        Match(new_id(), variant, new_seed(), players),
        sitters,
        now=now,
        bot_turn_ms=round(arena.settings.bot_turn_seconds * 1000),
        kind="table",
        table_id=table.id,
        person_turn_ms=table.turn_ms,
        stand_in=table.level if table.kind == "room" and variant.game == "tute" else None,
        listed=table.listed,
    ).key
