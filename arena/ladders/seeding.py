"""The ratings that a league is seeded by."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from arena.store.tables import LadderRow, RatingRow


def present_ratings(
    session: Session, variant: str, player_keys: Collection[int]
) -> dict[int, float]:
    """One who has played no rated match has none, unless it is the pinned bot."""
    ratings = (
        select(RatingRow.player_id, RatingRow.value)
        .join(LadderRow)
        .where(LadderRow.variant == variant, col(LadderRow.ended_at).is_(None))
        .where(~col(LadderRow.is_practice), col(RatingRow.player_id).in_(player_keys))
        .where(
            (col(RatingRow.experience) > 0) | (col(RatingRow.played) > 0) | col(RatingRow.is_pinned)
        )
    )
    return dict(session.exec(ratings).all())
