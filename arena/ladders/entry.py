"""Opening ladders, and joining and leaving them."""

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from arena.accounts.queries import find_person, player_row
from arena.authors.views import bot_row, variants_of
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.habits import habits_of
from arena.core.person import Person, person_of, require_account, require_role
from arena.errors import Phrase, quoted
from arena.games import GAMES, Variant, get_variant
from arena.ladders import queries
from arena.store.players import house_player
from arena.store.tables import BotRow, LadderRow, PlayerRow, RatingRow, SearchRow

FIRST_LADDERS = tuple(habits_of(game).first_ladder for game in GAMES)


async def prepare_ladders(arena: Arena) -> None:
    """Open the first ladders, and enrol on every ladder just the house bots installed."""

    def write(session: Session) -> None:
        for name in FIRST_LADDERS:
            _open(session, get_variant(name), arena.clock.now_ms())
        for ladder in queries.all_ladders(session):
            _enrol_the_house(session, ladder)

    await arena.database.write(write)


async def open_ladder(arena: Arena, viewer: Person | None, variant_name: str) -> None:
    """Opening one that is open changes nothing."""
    require_role(viewer, "organiser")
    variant = get_variant(variant_name)
    await arena.database.write(
        lambda session: _enrol_the_house(session, _open(session, variant, arena.clock.now_ms()))
    )


async def set_enrolled(
    arena: Arena, viewer: Person | None, variant: str, player_id: str, enrolled: bool
) -> None:
    """For one's own bot, or oneself. The rating is kept, and matches in play are played out."""
    person = require_account(viewer)

    def write(session: Session) -> None:
        ladder = queries.lock_ladder(session, ladder_row(session, variant).id)
        player = player_row(session, player_id)
        bot = session.get(BotRow, player.id)
        if person.key != (player.id if bot is None else bot.owner_id):
            raise Forbidden("you can enrol and withdraw only yourself and your own bots")
        if not enrolled and session.get(RatingRow, (player.id, ladder.id)) is None:
            return
        if enrolled and bot is not None:
            _require_able(bot, player.name, ladder)
        queries.rating_row(session, ladder, player).enrolled = enrolled

    await arena.database.write(write)


async def bot_owner(arena: Arena, name: str) -> Person:
    """For the operator's own programs, which enrol a bot on its owner's behalf."""
    rows = await arena.database.read(lambda s: find_person(s, bot_row(s, name).owner_id))
    if rows is None:
        raise NotFound("there is no such player")
    return person_of(*rows)


def leave_all_ladders(session: Session, person_key: int) -> None:
    """For a person who is deleted. The numbers stay, nameless: other ratings rest on them."""
    session.exec(delete(SearchRow).where(col(SearchRow.player_id) == person_key))
    keys = [
        person_key,
        *session.exec(select(BotRow.player_id).where(BotRow.owner_id == person_key)),
    ]
    session.exec(update(RatingRow).where(col(RatingRow.player_id).in_(keys)).values(enrolled=False))


def ladder_row(session: Session, variant: str) -> LadderRow:
    row = queries.find_ladder(session, variant)
    if row is None:
        raise NotFound(Phrase("there is no ladder for %(variant)s", variant=quoted(variant)))
    return row


def _require_able(bot: BotRow, name: str, ladder: LadderRow) -> None:
    if bot.retired_at is not None:
        raise Refused(Phrase("%(name)s has been retired", name=name))
    if not bot.passed:
        raise Refused(Phrase("%(name)s has not passed the check", name=name))
    if ladder.variant not in variants_of(bot):
        raise Refused(Phrase("%(name)s does not play that variant", name=name))


def _open(session: Session, variant: Variant, now: int) -> LadderRow:
    ladder = queries.find_ladder(session, variant.name)
    if ladder is None:
        pinned = house_player(session, house.default_level(variant))
        ladder = LadderRow(variant=variant.name, pinned_id=pinned.id, opened_at=now, paired_at=now)
        session.add(ladder)
        session.flush()
    return ladder


def _enrol_the_house(session: Session, ladder: LadderRow) -> None:
    levels = house.levels(get_variant(ladder.variant))
    for level in levels:
        queries.rating_row(session, ladder, house_player(session, level))
    for row, player in session.exec(
        select(RatingRow, PlayerRow)
        .join(PlayerRow)
        .where(RatingRow.ladder_id == ladder.id, PlayerRow.kind == "house")
    ):
        row.enrolled = player.name in levels
