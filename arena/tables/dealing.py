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
from arena.referee.match import Match, new_id
from arena.store.matches import StoredMatch
from arena.store.plain import run
from arena.store.players import KnownPlayer, house_player
from arena.store.tables import PlayerRow, TableRow, VisitorRow
from arena.tables import queries
from arena.tables.company import Company
from arena.tables.visitors import Standing

_ENDED_BY_A_DEAL: tuple[Standing, ...] = ("left", "withdrawn", "was_guest")
_BEGIN = update(TableRow.__table__).where(col(TableRow.id) == bindparam("key"))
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
    if table.gathering:
        run(session, _BEGIN, key=table.id, gathering=False)
    if any(member.wants_rematch for member in company.seated.values()):
        queries.forget_rematch(session, table.id)
    if company.who_stand(*_ENDED_BY_A_DEAL):
        run(session, _OF_VISITORS, key=table.id, standing="welcome")
    rows = [taken.get(s) or house_player(session, table.level) for s in range(variant.players)]
    stand_in = table.level if table.kind == "room" and habits_of(variant.game).stands_in else None
    players, sitters = seated(session, rows)
    terms = {"person_turn_ms": table.turn_ms, "listed": bool(table.listed), "stand_in": stand_in}
    match = Match(new_id(), variant, new_seed(), players)
    add_hosted_match(arena, session, match, sitters, kind="table", table_id=table.id, **terms)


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
    if people := {seat: row.id for seat, row in enumerate(rows) if row.kind == "person"}:
        table_key = queries.add_table(
            session,
            arena.clock.now_ms(),
            public_id=new_id(),
            kind=kind,
            variant=variant.name,
            level=house.default_level(variant),
            turn_ms=person_turn_ms,
            listed=listed,
            gathering=False,
        )
        queries.add_chairs(session, table_key, people)
        columns.update(table_id=table_key, person_turn_ms=person_turn_ms)
    match = Match(new_id(), variant, new_seed(), players)
    return add_hosted_match(arena, session, match, sitters, kind=kind, listed=listed, **columns)
