"""Queries on submitted bots, and the totals that their matches add to."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.store.matches import StoredMatch
from arena.store.tables import (
    BotFaultRow,
    BotResultRow,
    BotRow,
    MatchRow,
    PersonRow,
    PlayerRow,
    SeatRow,
)

_FIRST_LOOK_AGAIN_MS = 5000


def find_bot(session: Session, name_key: str) -> BotRow | None:
    return session.exec(select(BotRow).where(BotRow.name_key == name_key)).first()


def bots_of(session: Session, owner_key: int) -> Sequence[BotRow]:
    """Retired ones too, the oldest first."""
    return session.exec(
        select(BotRow).where(BotRow.owner_id == owner_key).order_by(col(BotRow.player_id))
    ).all()


def name_of(session: Session, player_key: int) -> str:
    return session.get_one(PlayerRow, player_key).name


def owner_is_suspended(session: Session, bot: BotRow) -> bool:
    owner = session.get(PersonRow, bot.owner_id)
    return owner is not None and owner.suspended_at is not None


def matches_in_play(session: Session, player_key: int) -> int:
    # From the unfinished matches, which are few, and not from the player's, which may be many.
    seated = select(SeatRow).where(SeatRow.match_id == MatchRow.id, SeatRow.player_id == player_key)
    return session.exec(
        select(func.count())
        .select_from(MatchRow)
        .where(col(MatchRow.finished_at).is_(None), seated.exists())
    ).one()


def mark_down(bot: BotRow, cause: str, now: int) -> None:
    """It gets no new match until it is seen to be well."""
    if bot.retired_at is not None:
        return
    bot.down_cause = cause
    if bot.down_since is None:
        bot.down_since = now
        if not bot.check_asked:
            bot.check_due_at = now + _FIRST_LOOK_AGAIN_MS


def count_for_bots(session: Session, stored: StoredMatch, now: int) -> None:
    """Add a finished match to the results and faults of the submitted bots that played it."""
    keys = {s: sitter.player_key for s, sitter in enumerate(stored.sitters) if sitter.kind == "bot"}
    if not keys:
        return
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    _add_faults(session, stored, keys)
    if outcome.places:
        # A bot that fills both seats of a side has still played one match.
        for seat in {(key, match.variant.side_of(s)): s for s, key in keys.items()}.values():
            _add_result(session, stored, seat, now)
    if outcome.left_by == "absent" and outcome.left in keys:
        faults = match.defaults[outcome.left]
        # An illegal answer is the bot's play, not its health.
        if faults[-1].fault != "illegal":
            bot = session.get_one(BotRow, keys[outcome.left], with_for_update=True)
            mark_down(bot, faults[-1].note or "", now)


def _add_faults(session: Session, stored: StoredMatch, keys: dict[int, int]) -> None:
    for hand, entries in enumerate(stored.match.entries_by_hand()):
        actions = (entry for entry in entries if entry.kind == "action")
        for action, entry in enumerate(actions):
            if entry.fault is not None and entry.seat in keys:
                session.add(
                    BotFaultRow(
                        bot_id=keys[entry.seat],
                        match_id=stored.key,
                        entry=entry.number,
                        hand=hand,
                        action=action,
                    )
                )


def _add_result(session: Session, stored: StoredMatch, seat: int, now: int) -> None:
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    side = match.variant.side_of(seat)
    opponents = {
        "" if player.kind == "person" else player.id
        for other, player in enumerate(match.players)
        if match.variant.side_of(other) != side
    }
    for opponent in opponents:
        key: dict[str, Any] = {
            "bot_id": stored.sitters[seat].player_key,
            "version": match.players[seat].version or "",
            "variant": match.variant.name,
            "opponent": opponent,
        }
        row = session.get(BotResultRow, key, with_for_update=True)
        row = row or BotResultRow(**key, last_at=now)
        row.played += 1
        row.won += outcome.places[side] == 1
        row.last_at = now
        session.add(row)
