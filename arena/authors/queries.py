"""Queries on submitted bots, and the totals that their matches add to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select

from arena.competition.terms import DEFAULT_TURN_SECONDS
from arena.store import locks
from arena.store.matches import StoredMatch
from arena.store.plain import run
from arena.store.tables import (
    BotFaultRow,
    BotResultRow,
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    FormerNameRow,
    LeagueRow,
    MatchRow,
    PersonRow,
    PlayerRow,
    SeatRow,
)
from arena.store.tables.leagues import TO_DEAL
from arena.times import DAY_MS

IS_COMPETING = (col(EntrantRow.status) == "entered") & col(LeagueRow.finished_at).is_(None)
"""Of a place in a league."""

_FIRST_LOOK_AGAIN_MS = 5000

# Built once, since an owner's every page asks them.
_BOT = select(BotRow).where(BotRow.name_key == bindparam("name"))
_SUSPENDED_AT = select(PersonRow.suspended_at).where(PersonRow.player_id == bindparam("key"))
# From the unfinished matches, which are few, and not from the player's, which may be many.
_IN_PLAY = select(func.count()).where(
    col(MatchRow.finished_at).is_(None),
    select(SeatRow)
    .where(SeatRow.match_id == MatchRow.id, SeatRow.player_id == bindparam("key"))
    .exists(),
)
_IN_PLAY_OF_KIND = _IN_PLAY.where(MatchRow.kind == bindparam("kind"))
_TO_DEAL = (
    select(
        func.sum(TO_DEAL),
        func.min(func.coalesce(FixtureRow.set_at, FixtureRow.opens_at)),
        func.min(func.coalesce(FixtureRow.set_at, FixtureRow.closes_at)),
    )
    .select_from(FixtureRow)
    .join(FixtureSideRow)
    .where(FixtureSideRow.entrant_id == bindparam("key"), TO_DEAL > 0)
)


class ResultKey(NamedTuple):
    """The primary key of a `BotResultRow`."""

    bot_id: int
    version: str
    variant: str
    opponent: str


def find_bot(session: Session, name_key: str) -> BotRow | None:
    """By its name, or by one that it has given up and no other has taken."""
    bot = session.exec(_BOT, params={"name": name_key}).first()
    if bot is None and (former := session.get(FormerNameRow, name_key)) is not None:
        return session.get_one(BotRow, former.bot_id)
    return bot


def bots_of(session: Session, owner_key: int) -> Sequence[BotRow]:
    """Retired ones too, the oldest first."""
    return session.exec(
        select(BotRow).where(BotRow.owner_id == owner_key).order_by(col(BotRow.player_id))
    ).all()


def name_of(session: Session, player_key: int) -> str:
    return session.get_one(PlayerRow, player_key).name


def owner_is_suspended(session: Session, bot: BotRow) -> bool:
    return run(session, _SUSPENDED_AT, key=bot.owner_id).scalar() is not None


def matches_in_play(session: Session, player_key: int, *, kind: str | None = None) -> int:
    query = _IN_PLAY if kind is None else _IN_PLAY_OF_KIND
    return int(run(session, query, key=player_key, kind=kind).scalar_one())


def dealt_today(bot: BotRow, now: int) -> int:
    return bot.matches_that_day if bot.day == now // DAY_MS else 0


def tables_today(session: Session, bot: BotRow, now: int) -> int:
    """How many of the matches dealt today were at the table of somebody who challenged it."""
    latest = select(SeatRow.match_id).where(SeatRow.player_id == bot.player_id).distinct()
    today = latest.order_by(col(SeatRow.match_id).desc()).limit(dealt_today(bot, now))
    return session.exec(
        select(func.count()).where(col(MatchRow.id).in_(today), MatchRow.kind == "table")
    ).one()


def league_places(*conditions: Any) -> Select[BotRow, LeagueRow, EntrantRow, Any]:
    """Bots' places in leagues, each with the version that is locked."""
    other = aliased(EntrantPlayerRow)
    second_seat = select(other).where(
        other.entrant_id == EntrantRow.id,
        other.player_id == BotRow.player_id,
        other.position < EntrantPlayerRow.position,
    )
    return (
        select(BotRow, LeagueRow, EntrantRow, EntrantPlayerRow.locked_version)
        .select_from(BotRow)
        .join(EntrantPlayerRow, col(EntrantPlayerRow.player_id) == BotRow.player_id)
        .join(EntrantRow, col(EntrantRow.id) == EntrantPlayerRow.entrant_id)
        .join(LeagueRow, col(LeagueRow.id) == EntrantRow.league_id)
        .where(~second_seat.exists(), *conditions)
    )


def matches_to_deal(session: Session, entrant_key: int) -> tuple[int, int | None, int | None]:
    """How many an entrant has, when the first is due, and when the first chance runs out."""
    count, next_at, needed_by = run(session, _TO_DEAL, key=entrant_key).one()
    return count or 0, next_at, needed_by


def mark_down(bot: BotRow, cause: str, now: int) -> None:
    """It gets no new match until it is seen to be well."""
    if bot.retired_at is not None:
        return
    bot.down_cause = cause
    if bot.down_since is None:
        bot.down_since = now
        if not bot.check_asked:
            bot.check_due_at = now + _FIRST_LOOK_AGAIN_MS


def count_for_bots(session: Session, matches: Sequence[StoredMatch], now: int) -> None:
    for stored in matches:
        _count(session, stored, now)


def _count(session: Session, stored: StoredMatch, now: int) -> None:
    """Add a finished match to the results and faults of the submitted bots that played it."""
    if not (keys := _bots_by_seat(stored)):
        return
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    locks.hold(session, *map(locks.player, keys.values()))
    session.add_all(fault_rows(stored))
    # Read afresh: a bot whose owner was deleted during the match has a new id.
    fresh = select(PlayerRow.id, PlayerRow.public_id).where(col(PlayerRow.id).in_(keys.values()))
    for key, won in bot_results(stored, dict(session.exec(fresh).all())):
        row = session.get(BotResultRow, tuple(key))
        row = row or BotResultRow(**key._asdict(), last_at=now)
        row.played += 1
        row.won += won
        row.last_at = max(row.last_at, now)
        session.add(row)
    if outcome.left_by == "absent" and outcome.left in keys:
        faults = match.defaults[outcome.left]
        # An illegal answer is the bot's play, not its health, and so is missing a tight clock.
        is_hurried = stored.kind == "fixture" and stored.bot_turn_ms < DEFAULT_TURN_SECONDS * 1000
        if faults[-1].fault != "illegal" and not is_hurried:
            bot = session.get_one(BotRow, keys[outcome.left])
            mark_down(bot, faults[-1].note or "", now)


def fault_rows(stored: StoredMatch) -> Iterator[BotFaultRow]:
    keys = _bots_by_seat(stored)
    for hand, entries in enumerate(stored.match.entries_by_hand() if keys else ()):
        actions = (entry for entry in entries if entry.kind == "action")
        for action, entry in enumerate(actions):
            if entry.fault is not None and entry.seat in keys:
                yield BotFaultRow(
                    bot_id=keys[entry.seat],
                    match_id=stored.key,
                    entry=entry.number,
                    hand=hand,
                    action=action,
                )


def bot_results(
    stored: StoredMatch, new_ids: Mapping[int, str]
) -> Iterator[tuple[ResultKey, bool]]:
    """Each total that a finished match adds to, and whether as a win. `new_ids` is by key."""
    match, outcome = stored.match, stored.match.outcome
    # A class's practice may be private, and these totals are for anybody.
    if outcome is None or not outcome.places or stored.kind == "class":
        return
    side_of = match.variant.side_of
    as_opponents = [
        "" if player.kind == "person" else new_ids.get(sitter.player_key, player.id)
        for player, sitter in zip(match.players, stored.sitters, strict=True)
    ]
    # A bot that fills both seats of a side has still played one match.
    seats = {(key, side_of(seat)): seat for seat, key in _bots_by_seat(stored).items()}
    for (key, side), seat in seats.items():
        rivals = {rival for other, rival in enumerate(as_opponents) if side_of(other) != side}
        version = match.players[seat].version or ""
        for opponent in sorted(rivals):
            yield ResultKey(key, version, match.variant.name, opponent), outcome.places[side] == 1


def _bots_by_seat(stored: StoredMatch) -> dict[int, int]:
    return {s: sitter.player_key for s, sitter in enumerate(stored.sitters) if sitter.kind == "bot"}
