"""Ending a ladder's season, now or at set times.

The table as it stands is kept. Matches in play, and people waiting, go on in the new season.
"""

from calendar import monthrange
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, update
from sqlmodel import Session, col, select

from arena.competition.ratings import carried_over
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.ladders import queries
from arena.ladders.access import managed_ladder
from arena.store.tables import BotRow, LadderRow, RankedMatchRow, RatingRow, SearchRow
from arena.times import in_ms

MAX_MONTHS = 24

_YEARS = range(2000, 3000)

_ENDING = select(LadderRow.id).where(queries.IS_CURRENT, col(LadderRow.ends_at) <= bindparam("now"))


class SeasonPlan(Struct, frozen=True, forbid_unknown_fields=True):
    """When seasons end."""

    first_end: datetime
    """Without an offset, it is in `timezone`."""
    every_months: int | None = None
    """Later seasons end on the same local day and hour, or on the last day of a shorter month."""
    timezone: str = "UTC"


async def end_season(arena: Arena, viewer: Person | None, address: str, number: int) -> None:
    """It is named, so that asking twice cannot end the next one too."""

    def write(session: Session) -> None:
        ladder = managed_ladder(arena, session, address, viewer)
        if not 1 <= number <= ladder.season:
            raise NotFound("this ladder has no such season")
        if number < ladder.season:
            return
        if not ladder.rated_matches:
            raise Refused("this season has no rated match yet, so there is no table to keep")
        _begin_next(session, ladder, arena.clock.now_ms())

    await arena.database.write(write)


async def plan_seasons(
    arena: Arena, viewer: Person | None, address: str, plan: SeasonPlan | None
) -> None:
    """With no plan, the season goes on until it is ended."""

    def write(session: Session) -> None:
        now = arena.clock.now_ms()
        ladder = season_at(session, managed_ladder(arena, session, address, viewer), now)
        ladder.season_plan = msgspec.json.encode(_checked(plan, now)).decode() if plan else None
        ladder.ends_at = _next_end(plan_of(ladder), now)

    await arena.database.write(write)


async def end_due_seasons(arena: Arena) -> None:
    now = arena.clock.now_ms()

    def write(session: Session) -> None:
        for key in session.exec(_ENDING, params={"now": now}).all():
            season_at(session, queries.lock_ladder(session, key), now)

    if await arena.database.glance(_ENDING, now=now):
        await arena.database.write(write)


def season_at(session: Session, ladder: LadderRow, now: int) -> LadderRow:
    """Given the current season, locked. One with no rated match runs on to the next set time."""
    if ladder.ends_at is None or now < ladder.ends_at:
        return ladder
    if ladder.rated_matches:
        ladder = _begin_next(session, ladder, ladder.ends_at)
    ladder.ends_at = _next_end(plan_of(ladder), now)
    ladder.season_plan = ladder.season_plan if ladder.ends_at else None
    return ladder


def plan_of(ladder: LadderRow) -> SeasonPlan | None:
    return msgspec.json.decode(ladder.season_plan or "null", type=SeasonPlan | None)


def _begin_next(session: Session, old: LadderRow, at: int) -> LadderRow:
    kept = old.model_dump(exclude={"id", "season", "opened_at", "rated_matches"})
    new = LadderRow(**kept, season=old.season + 1, opened_at=at)
    old.ended_at, old.ends_at, old.season_plan = at, None, None
    session.add(new)
    session.flush()
    for row, retired_at in session.exec(
        select(RatingRow, BotRow.retired_at)
        .outerjoin(BotRow, col(BotRow.player_id) == RatingRow.player_id)
        .where(RatingRow.ladder_id == old.id)
    ).all():
        rating = asdict(carried_over(queries.rating_of(row)))
        session.add(
            RatingRow(player_id=row.player_id, ladder_id=new.id, enrolled=row.enrolled, **rating)
        )
        # From here on, this alone says who is in the final table.
        row.enrolled = row.enrolled and retired_at is None and (row.played > 0 or row.is_pinned)
    in_play = update(RankedMatchRow).where(
        col(RankedMatchRow.ladder_id) == old.id,
        col(RankedMatchRow.number).is_(None),
        col(RankedMatchRow.unrated).is_(None),
    )
    session.exec(in_play.values(ladder_id=new.id))
    waiting = update(SearchRow).where(col(SearchRow.ladder_id) == old.id)
    session.exec(waiting.values(ladder_id=new.id))
    return new


def _checked(plan: SeasonPlan, now: int) -> SeasonPlan:
    if plan.timezone not in available_timezones():
        raise Invalid("choose a time zone from the list")
    if plan.every_months is not None and not 1 <= plan.every_months <= MAX_MONTHS:
        raise Invalid(Phrase("a season lasts from 1 to %(limit)s months", limit=MAX_MONTHS))
    if plan.first_end.year not in _YEARS:
        raise Invalid("the year must be from 2000 to 2999")
    if plan.first_end.tzinfo is None:
        plan = replace(plan, first_end=plan.first_end.replace(tzinfo=ZoneInfo(plan.timezone)))
    if in_ms(plan.first_end) <= now:
        raise Invalid("that time has passed: choose a later one, or end the season now")
    return plan


def _next_end(plan: SeasonPlan | None, now: int) -> int | None:
    if plan is None:
        return None
    first = plan.first_end.astimezone(ZoneInfo(plan.timezone))
    for months in count(0, plan.every_months) if plan.every_months else [0]:
        year, month = divmod(12 * first.year + first.month - 1 + months, 12)
        day = min(first.day, monthrange(year, month + 1)[1])
        if (end := in_ms(first.replace(year=year, month=month + 1, day=day))) > now:
            return end
    return None
