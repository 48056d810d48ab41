"""Finding a ladder by its address, and who may see it and run it.

A public ladder's address is its variant. A class's practice ladder is `league-SLUG` or
`series-SLUG`, and is as visible as that league or series.
"""

from sqlmodel import Session, select

from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound
from arena.core.hooks import Class, Sight
from arena.core.person import Person, require_account, require_role
from arena.errors import Phrase, quoted
from arena.ladders import queries
from arena.matches.access import own_players
from arena.store.tables import LadderRow, MatchRow, RankedMatchRow, SeatRow


def ladder_row(
    arena: Arena, session: Session, address: str, viewer: Person | None, season: int | None = None
) -> LadderRow:
    """Its current season, unless another is asked for."""
    group = class_at(arena, session, address, viewer)
    row = practice_ladder(session, group) if group else queries.find_ladder(session, address)
    if row is None:
        raise no_ladder(address)
    if season is None:
        return row
    if not 1 <= season <= row.season:
        raise NotFound("this ladder has no such season")
    return session.exec(queries.seasons_of(row).where(LadderRow.season == season)).one()


def managed_ladder(
    arena: Arena, session: Session, address: str, viewer: Person | None
) -> LadderRow:
    """Its current season, locked, for somebody who may change it."""
    require_manager(class_at(arena, session, address, require_account(viewer)), viewer)
    return queries.lock_ladder(session, ladder_row(arena, session, address, viewer).id)


def require_manager(group: Class | None, viewer: Person | None) -> None:
    require_role(viewer, "organiser")
    if group is not None and not group.is_taught:
        raise Forbidden("only the class's organiser can do that")


def class_at(arena: Arena, session: Session, address: str, viewer: Person | None) -> Class | None:
    """None for an address that is not a class's."""
    kind, _, slug = address.partition("-")
    if (find := arena.hooks.classes.get(kind)) is None:
        return None
    group = find(session, slug, viewer)
    if group is None or group.sight is Sight.NOTHING:
        raise no_ladder(address)
    return group


def class_of(
    arena: Arena, session: Session, ladder: LadderRow, viewer: Person | None = None
) -> Class | None:
    """Whether or not the viewer may see it. None for a public ladder, or if the class is gone."""
    kind, _, slug = queries.address_of(session, ladder).partition("-")
    return arena.hooks.classes[kind](session, slug, viewer) if ladder.is_practice and slug else None


def practice_ladder(session: Session, group: Class) -> LadderRow | None:
    return session.exec(
        select(LadderRow).where(
            LadderRow.variant == group.variant,
            LadderRow.league_id == group.league_key,
            LadderRow.series_id == group.series_key,
            queries.IS_CURRENT,
        )
    ).first()


def is_open(ladder: LadderRow, group: Class | None) -> bool:
    """Whether it deals matches. A class's practice ends with its league."""
    if ladder.closed_at is not None or ladder.ended_at is not None:
        return False
    if not ladder.is_practice:
        return True
    return group is not None and group.variant == ladder.variant and not group.is_over


def sight_in_class(arena: Arena, session: Session, match: MatchRow, viewer: Person | None) -> Sight:
    """The owners of its bots see all of it, since that is what they practise for."""
    seated = select(SeatRow.player_id).where(SeatRow.match_id == match.id)
    if own_players(session, viewer) & set(session.exec(seated)):
        return Sight.RECORD
    ladder = session.get_one(LadderRow, session.get_one(RankedMatchRow, match.id).ladder_id)
    if (group := class_of(arena, session, ladder, viewer)) is not None:
        return group.sight
    return Sight.RECORD if viewer is not None and viewer.has_role("admin") else Sight.NOTHING


def no_ladder(address: str) -> NotFound:
    return NotFound(Phrase("there is no ladder for %(variant)s", variant=quoted(address)))
