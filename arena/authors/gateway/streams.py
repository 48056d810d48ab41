"""Which bots are dialled in, and where. The gateway holds the streams; the store says whose."""

from limits import parse
from msgspec import Struct
from sqlalchemy import update
from sqlmodel import Session, col, select

from arena.authors.queries import matches_in_play, name_of, owner_is_suspended
from arena.authors.submission import hash_token, want_check
from arena.core.changes import BOT_CHECKS_TOPIC, bot_topic
from arena.core.context import Arena
from arena.core.errors import Refused, Unauthorized
from arena.errors import ArenaError
from arena.referee.match import new_id
from arena.store.tables import BotRow

DIALS_PER_BOT = parse("30/minute")
_BAD_TOKEN = "this token is not a bot's, or has been replaced: get a new one on the bot's page"


class Forgotten(ArenaError):
    """This process was taken for dead, so its bots must dial again."""


class Stream(Struct, frozen=True):
    id: str
    bot_key: int
    name: str
    secret: str
    """What calls for this bot carry, and so what the relay finds the stream by."""
    token_hash: str


async def admit_stream(arena: Arena, token: str) -> Stream:
    """Raises `Unauthorized` for a bad token, and `TooMany` for a bot that dials too often."""
    token_hash = hash_token(token)

    def read(session: Session) -> Stream:
        row = session.exec(select(BotRow).where(BotRow.token_hash == token_hash)).first()
        if row is None:
            raise Unauthorized(_BAD_TOKEN)
        _require_in_service(session, row)
        name = name_of(session, row.player_id)
        return Stream(new_id(), row.player_id, name, row.secret, token_hash)

    stream = await arena.database.read(read)
    arena.rates.spend(DIALS_PER_BOT, "dial in", stream.bot_key)
    return stream


async def open_stream(arena: Arena, stream: Stream, relay: str) -> None:
    """Send the bot's calls to `relay`. A bot that is new, failed or down is checked."""

    def write(session: Session) -> None:
        row = _row_of(session, stream)
        row.relay, row.relay_stream = relay, stream.id
        if not row.passed or row.down_since is not None:
            want_check(row, arena.clock.now_ms())
        elif not row.check_asked:
            # It is only greeted, since it may have come back as a new version.
            row.check_due_at = arena.clock.now_ms()

    await arena.database.write(write)
    arena.changes.publish(bot_topic(stream.bot_key))
    arena.changes.publish(BOT_CHECKS_TOPIC)


async def require_current(arena: Arena, stream: Stream) -> None:
    """Raises `Unauthorized` if the token is no longer good, `Refused` if a newer stream has it."""

    def read(session: Session) -> None:
        row = _row_of(session, stream)
        _require_in_service(session, row)
        if row.relay_stream is None:
            raise Forgotten("the arena lost sight of this connection")
        if row.relay_stream != stream.id:
            raise Refused("this bot has dialled in from somewhere else, which takes over")

    await arena.database.read(read)


async def close_streams(arena: Arena, stream: Stream | None = None) -> None:
    """One stream has ended. With none, a server that starts alone knows that all have."""
    closing = update(BotRow).values(relay=None, relay_stream=None)
    if stream is None:
        closing = closing.where(col(BotRow.relay).is_not(None))
    else:
        closing = closing.where(
            col(BotRow.player_id) == stream.bot_key, col(BotRow.relay_stream) == stream.id
        )
    await arena.database.write(lambda session: session.exec(closing))


def _row_of(session: Session, stream: Stream) -> BotRow:
    row = session.get_one(BotRow, stream.bot_key)
    if row.token_hash != stream.token_hash:
        raise Unauthorized(_BAD_TOKEN)
    return row


def _require_in_service(session: Session, row: BotRow) -> None:
    if owner_is_suspended(session, row):
        raise Unauthorized("an admin has suspended this bot's owner")
    if row.retired_at is not None and not matches_in_play(session, row.player_id):
        raise Unauthorized("this bot has been retired")
