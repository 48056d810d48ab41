"""Queries on ladders and ratings."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import bindparam
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.competition.ratings import Rating, first_rating
from arena.store import locks
from arena.store.plain import rows_of
from arena.store.tables import (
    LadderRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingRow,
    SeatRow,
    SeriesRow,
)

IS_CURRENT = col(LadderRow.ended_at).is_(None)
IS_PUBLIC = ~col(LadderRow.is_practice)
_FIRST_SEASONS = select(LadderRow.variant, LadderRow.id).where(LadderRow.season == 1, IS_PUBLIC)
_LADDER = select(LadderRow).where(LadderRow.variant == bindparam("variant"), IS_CURRENT, IS_PUBLIC)
_RATINGS = RatingRow.__table__.select().where(
    col(RatingRow.ladder_id) == bindparam("key"), col(RatingRow.player_id).in_(bindparam("keys"))
)
_BOTS_SEAT = SeatRow.__table__.alias()
_HAS_A_BOT = (
    select(_BOTS_SEAT.c.seat)
    .join(PlayerRow, col(PlayerRow.id) == _BOTS_SEAT.c.player_id)
    .where(_BOTS_SEAT.c.match_id == MatchRow.id, PlayerRow.kind != "person")
    .exists()
)
_SEATS_IN_PLAY = (
    select(SeatRow.match_id, SeatRow.player_id, RankedMatchRow.ladder_id)
    .outerjoin(RankedMatchRow, col(RankedMatchRow.match_id) == SeatRow.match_id)
    .where(
        col(SeatRow.match_id).in_(
            select(MatchRow.id).where(col(MatchRow.finished_at).is_(None), _HAS_A_BOT)
        )
    )
)


def find_ladder(session: Session, variant: str) -> LadderRow | None:
    """The current season of a variant's public ladder."""
    return session.exec(_LADDER, params={"variant": variant}).first()


def current_ladders(session: Session, *conditions: Any) -> Sequence[LadderRow]:
    """Practice ladders too. The first to have been opened come first."""
    rows = session.exec(select(LadderRow).where(IS_CURRENT, *conditions)).all()
    order = dict(session.exec(_FIRST_SEASONS).all())
    return sorted(rows, key=lambda row: row.id if row.is_practice else order[row.variant])


def seasons_of(ladder: LadderRow) -> SelectOfScalar[LadderRow]:
    return select(LadderRow).where(
        LadderRow.variant == ladder.variant,
        LadderRow.is_practice == ladder.is_practice,
        LadderRow.league_id == ladder.league_id,
        LadderRow.series_id == ladder.series_id,
    )


def address_of(session: Session, ladder: LadderRow) -> str:
    """What follows `/ladders/`. That of a class which has been deleted leads nowhere."""
    if ladder.league_id is not None:
        return f"league-{session.get_one(LeagueRow, ladder.league_id).slug}"
    if ladder.series_id is not None:
        return f"series-{session.get_one(SeriesRow, ladder.series_id).slug}"
    return "deleted" if ladder.is_practice else ladder.variant


def subject_of(ladder: LadderRow) -> locks.Subject:
    return locks.ladder(ladder.variant, ladder.league_id, ladder.series_id)


def lock_ladder(session: Session, key: int) -> LadderRow:
    ladder = session.get_one(LadderRow, key)
    locks.hold(session, subject_of(ladder))
    return ladder


def rating_of(row: RatingRow) -> Rating:
    return Rating(**{name: getattr(row, name) for name in Rating.__struct_fields__})


def starting_rating(ladder: LadderRow, player: PlayerRow) -> Rating:
    return first_rating(is_person=player.kind == "person", is_pinned=player.id == ladder.pinned_id)


def rating_row(session: Session, ladder: LadderRow, player: PlayerRow) -> RatingRow:
    """A player who is new to the ladder is enrolled."""
    row = session.get(RatingRow, (player.id, ladder.id))
    if row is None:
        rating = asdict(starting_rating(ladder, player))
        row = RatingRow(player_id=player.id, ladder_id=ladder.id, **rating)
        session.add(row)
        session.flush()
    return row


def ratings_on(session: Session, ladder: LadderRow, keys: Collection[int]) -> dict[int, RatingRow]:
    """To be read, and not changed. A player who is new to the ladder is enrolled."""
    rows = rows_of(session, RatingRow, _RATINGS, key=ladder.id, keys=list(keys))
    found = {row.player_id: row for row in rows}
    for key in sorted(set(keys) - found.keys()):
        found[key] = rating_row(session, ladder, session.get_one(PlayerRow, key))
    return found


def seats_in_play(session: Session) -> Sequence[tuple[int, int, int | None]]:
    """The match, the player and any ladder, of the unfinished seats of bots and of their rivals."""
    return session.exec(_SEATS_IN_PLAY).all()
