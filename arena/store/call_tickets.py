"""The line in which processes wait to call a bot, in PostgreSQL."""

from collections.abc import Sequence

from sqlalchemy import delete, text
from sqlmodel import Session, col

from arena.store.tables import CallTicketRow

# Without it, a later ticket could be seen before an earlier one, and both would go in.
_LOCK_LINE = text("SELECT pg_advisory_xact_lock(1, hashtext(:bot))")
_TAKE = text(
    "INSERT INTO call_ticket (bot, process_id, whole)"
    " SELECT :bot, id, :whole FROM process WHERE id = :process FOR KEY SHARE RETURNING id"
)
_MAY_CALL = text(
    "SELECT count(ahead.id) < CASE WHEN own.whole OR bool_or(ahead.whole) THEN 1 ELSE :calls END"
    " FROM call_ticket AS own"
    " LEFT JOIN call_ticket AS ahead ON ahead.bot = own.bot AND ahead.id < own.id"
    " WHERE own.id = :ticket GROUP BY own.id"
)
# A ticket means nothing after the database has crashed.
_SKIP_THE_DISK = text("SET LOCAL synchronous_commit = off")


def take_ticket(session: Session, bot: str, process_id: str, whole: bool) -> int | None:
    """None while the process has no heartbeat."""
    connection = session.connection()
    connection.execute(_SKIP_THE_DISK)
    connection.execute(_LOCK_LINE, {"bot": bot})
    ticket: int | None = connection.scalar(
        _TAKE, {"bot": bot, "process": process_id, "whole": whole}
    )
    return ticket


def may_call(session: Session, ticket: int, max_calls: int) -> bool | None:
    """None if the ticket is gone."""
    may: bool | None = session.connection().scalar(
        _MAY_CALL, {"ticket": ticket, "calls": max_calls}
    )
    return may


def give_up_tickets(session: Session, tickets: Sequence[int]) -> None:
    session.connection().execute(_SKIP_THE_DISK)
    session.exec(delete(CallTicketRow).where(col(CallTicketRow.id).in_(tickets)))


def give_up_all_tickets(session: Session, process_id: str) -> None:
    session.exec(delete(CallTicketRow).where(col(CallTicketRow.process_id) == process_id))
