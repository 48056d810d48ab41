"""Dealing a table's next match, or one that a ladder or a league has arranged."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace
from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from arena.authors.admission import admit_challenge
from arena.core import house
from arena.core.context import Arena
from arena.core.habits import habits_of
from arena.games import Variant, get_variant
from arena.matches.hosting import add_hosted_match, seated
from arena.referee.dealing import new_seed
from arena.referee.match import Match, Player, new_id
from arena.store.matches import Sitter, StoredMatch
from arena.store.plain import run
from arena.store.players import KnownPlayer, house_player
from arena.store.tables import ChairRow, PlayerRow, TableRow, VisitorRow
from arena.tables.company import Company, Setting
from arena.tables.visitors import Standing

_ENDED_BY_A_DEAL: tuple[Standing, ...] = ("left", "withdrawn", "was_guest")
_BEGIN = update(TableRow.__table__).where(col(TableRow.id) == bindparam("key"))
_OF_CHAIRS = update(ChairRow.__table__).where(col(ChairRow.table_id) == bindparam("key"))
_OF_VISITORS = update(VisitorRow.__table__).where(
    col(VisitorRow.table_id) == bindparam("key"), col(VisitorRow.standing).in_(_ENDED_BY_A_DEAL)
)


def deal_match(arena: Arena, session: Session, company: Company) -> None:
    """Start a match with those who are seated, and the computer elsewhere."""
    table, now = company.table, arena.clock.now_ms()
    variant = get_variant(table.variant)
    taken: dict[int, KnownPlayer] = {}
    if table.rival_id is not None:
        admit_challenge(session, table.rival_id, variant, now, table.host_id)
        rival = session.get_one(PlayerRow, table.rival_id)
        taken = dict.fromkeys(range(1, variant.players, variant.sides), rival)
    taken.update(company.seated)
    run(session, _BEGIN, key=table.id, gathering=False, active_at=now)
    run(session, _OF_CHAIRS, key=table.id, wants_rematch=False)
    if company.who_stand(*_ENDED_BY_A_DEAL):
        run(session, _OF_VISITORS, key=table.id, standing="welcome")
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
            gathering=False,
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
    table: TableRow | Setting | None,
    players: Sequence[Player],
    sitters: Sequence[Sitter],
    **columns: Any,
) -> StoredMatch:
    if table is not None:
        columns.update(table_id=table.id, person_turn_ms=table.turn_ms, listed=bool(table.listed))
    match = Match(new_id(), variant, new_seed(), players)
    return add_hosted_match(arena, session, match, sitters, **columns)
