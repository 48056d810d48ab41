"""The tokens with which an account holder's programs use the API."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from arena.accounts.queries import digest_of, new_secret
from arena.accounts.signing_up import own_rows
from arena.competition.names import clean_name
from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid, Refused, Unauthorized
from arena.core.person import Person, person_of, require_account
from arena.errors import ArenaError, Phrase
from arena.referee.match import new_id
from arena.store.tables import ApiTokenRow, PersonRow, PlayerRow
from arena.times import moment, moment_if_any

MAX_TOKENS = 20
MAX_LABEL_LENGTH = 60

# So that a token found in a repository or a log can be told for what it is.
_PREFIX = "arena_"
_USE_NOTED_EVERY_MS = 3600 * 1000


class ApiToken(Struct, frozen=True):
    id: str
    label: str
    created_at: datetime
    used_at: datetime | None


async def create_token(arena: Arena, person: Person, label: str) -> str:
    """Returns the token itself, which cannot be had again."""
    require_account(person)
    label, token = _checked_label(label), _PREFIX + new_secret()

    def write(session: Session) -> None:
        own_rows(session, person)
        held = tokens_of(session, person)
        if any(other.label == label for other in held):
            raise Refused("you already have a token with that label")
        if len(held) >= MAX_TOKENS:
            raise Refused(Phrase("you have %(limit)s tokens: revoke one first", limit=MAX_TOKENS))
        session.add(
            ApiTokenRow(
                public_id=new_id(),
                digest=digest_of(token),
                player_id=person.key,
                label=label,
                created_at=arena.clock.now_ms(),
            )
        )

    await arena.database.write(write)
    return token


async def list_tokens(arena: Arena, person: Person) -> list[ApiToken]:
    return await arena.database.read(lambda session: tokens_of(session, person))


def tokens_of(session: Session, person: Person) -> list[ApiToken]:
    query = select(ApiTokenRow).where(ApiTokenRow.player_id == person.key)
    return [
        ApiToken(
            row.public_id,
            row.label,
            moment(row.created_at),
            moment_if_any(row.used_at),
        )
        for row in session.exec(query.order_by(col(ApiTokenRow.id)))
    ]


async def revoke_token(arena: Arena, person: Person, token_id: str) -> None:
    this = delete(ApiTokenRow).where(
        col(ApiTokenRow.public_id) == token_id, col(ApiTokenRow.player_id) == person.key
    )
    await arena.database.write(lambda session: session.exec(this))


async def token_holder(arena: Arena, token: str) -> Person:
    query = (
        select(PlayerRow, PersonRow, ApiTokenRow)
        .join(PersonRow, col(PersonRow.player_id) == PlayerRow.id)
        .join(ApiTokenRow, col(ApiTokenRow.player_id) == PlayerRow.id)
        .where(ApiTokenRow.digest == digest_of(token))
    )
    found = await arena.database.read(lambda session: session.exec(query).first())
    if found is None:
        raise Unauthorized("the API token is wrong, or has been revoked")
    player, holder, row = found
    if holder.suspended_at is not None:
        raise Forbidden("an admin has suspended you from this site")
    now = arena.clock.now_ms()
    if row.used_at is None or now - row.used_at > _USE_NOTED_EVERY_MS:
        used = update(ApiTokenRow).where(col(ApiTokenRow.id) == row.id).values(used_at=now)
        await arena.database.write(lambda session: session.exec(used), about=())
    return person_of(player, holder)


def _checked_label(text: str) -> str:
    try:
        label = clean_name(text)
    except ArenaError:
        label = ""
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise Invalid(
            Phrase("a label is one line of 1 to %(limit)s characters", limit=MAX_LABEL_LENGTH)
        )
    return label
