"""Dealing a table's next match, or one that a ladder or a league has arranged."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace
from sqlmodel import Session

from arena.authors.admission import admit_challenge
from arena.core import house
from arena.core.context import Arena
from arena.core.habits import habits_of
from arena.games import Variant, get_variant
from arena.matches.hosting import add_hosted_match, seated
from arena.referee.dealing import new_seed
from arena.referee.match import Match, Player, new_id
from arena.store.matches import Sitter, StoredMatch
from arena.store.players import house_player
from arena.store.tables import ChairRow, PlayerRow, TableRow
from arena.tables import queries
from arena.tables.visitors import visitors_of


def deal_match(arena: Arena, session: Session, table: TableRow) -> None:
    """Start a match with those who are seated, and the computer elsewhere."""
    variant, now = get_variant(table.variant), arena.clock.now_ms()
    taken: dict[int, PlayerRow] = {}
    if table.rival_id is not None:
        admit_challenge(session, table.rival_id, variant, now, table.host_id)
        rival = session.get_one(PlayerRow, table.rival_id)
        taken = dict.fromkeys(range(1, variant.players, variant.sides), rival)
    for chair, player in queries.chairs_of(session, table.id):
        chair.wants_rematch = False
        taken[chair.seat] = player
    for visitor, _, _ in visitors_of(session, table.id, now):
        if visitor.standing in ("left", "withdrawn", "was_guest"):
            visitor.standing = "welcome"
    rows = [taken.get(s) or house_player(session, table.level) for s in range(variant.players)]
    stand_in = table.level if table.kind == "room" and habits_of(variant.game).stands_in else None
    players, sitters = seated(session, rows)
    _deal(arena, session, variant, table, players, sitters, kind="table", stand_in=stand_in)


def deal_arranged(
    arena: Arena,
    session: Session,
    variant: Variant,
    rows: Sequence[PlayerRow],
    *,
    kind: Literal["ranked", "class", "fixture"],
    person_turn_ms: int,
    listed: bool = True,
    entrant_keys: Sequence[int] = (),
    **columns: Any,
) -> StoredMatch:
    """Deal a match that the arena arranged, by seat, with a table if people are in it.

    Submitted bots must have been admitted. `columns` are any others of `MatchRow`.
    """
    players, sitters = seated(session, rows)
    for seat, key in enumerate(entrant_keys):
        sitters[seat] = replace(sitters[seat], entrant_key=key)
    table, now = None, arena.clock.now_ms()
    if people := [(seat, row) for seat, row in enumerate(rows) if row.kind == "person"]:
        table = TableRow(
            public_id=new_id(),
            kind=kind,
            variant=variant.name,
            level=house.default_level(variant),
            turn_ms=person_turn_ms,
            listed=listed,
            created_at=now,
            active_at=now,
        )
        session.add(table)
        session.flush()
        session.add_all(ChairRow(table_id=table.id, seat=s, player_id=row.id) for s, row in people)
    return _deal(
        arena, session, variant, table, players, sitters, kind=kind, listed=listed, **columns
    )


def _deal(
    arena: Arena,
    session: Session,
    variant: Variant,
    table: TableRow | None,
    players: Sequence[Player],
    sitters: Sequence[Sitter],
    **columns: Any,
) -> StoredMatch:
    now = arena.clock.now_ms()
    if table is not None:
        table.gathering, table.active_at = False, now
        columns.update(table_id=table.id, person_turn_ms=table.turn_ms, listed=table.listed)
    match = Match(new_id(), variant, new_seed(), players)
    return add_hosted_match(arena, session, match, sitters, **columns)
