"""Opening and closing ladders, and joining and leaving them."""

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from arena.accounts.queries import find_person, player_row
from arena.authors.views import bot_row, variants_of
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.habits import habits_of
from arena.core.hooks import Class
from arena.core.person import Person, person_of, require_account
from arena.errors import Phrase
from arena.games import GAMES, Variant, get_variant
from arena.ladders import queries
from arena.ladders.access import (
    class_at,
    class_of,
    is_open,
    ladder_row,
    managed_ladder,
    practice_ladder,
    require_manager,
)
from arena.store.players import house_player
from arena.store.tables import BotRow, LadderRow, PlayerRow, RatingRow, SearchRow

FIRST_LADDERS = tuple(habits_of(game).first_ladder for game in GAMES)


async def prepare_ladders(arena: Arena) -> None:
    """Open the first ladders, and enrol on every ladder just the house bots installed."""

    def write(session: Session) -> None:
        for name in FIRST_LADDERS:
            _open(session, get_variant(name), arena.clock.now_ms())
        for ladder in queries.current_ladders(session):
            _enrol_the_house(session, ladder)

    await arena.database.write(write)


async def open_ladder(arena: Arena, viewer: Person | None, address: str) -> str:
    """Or reopen it, as it was left. Returns its address, with a variant's name in full."""
    require_account(viewer)

    def write(session: Session) -> str:
        group = class_at(arena, session, address, viewer)
        require_manager(group, viewer)
        if group is not None and (group.is_over or not group.has_bots):
            raise Refused("practice is for bots, in a league that is not over")
        variant = get_variant(group.variant if group else address)
        ladder = _open(session, variant, arena.clock.now_ms(), group)
        ladder.closed_at = None
        _enrol_the_house(session, ladder)
        return queries.address_of(session, ladder)

    return await arena.database.write(write)


async def close_ladder(arena: Arena, viewer: Person | None, address: str) -> None:
    """It deals no more, and its searches end. Matches in play are played out and rated."""

    def write(session: Session) -> None:
        ladder = managed_ladder(arena, session, address, viewer)
        ladder.closed_at = ladder.closed_at or arena.clock.now_ms()
        session.exec(delete(SearchRow).where(col(SearchRow.ladder_id) == ladder.id))

    await arena.database.write(write)


async def set_enrolled(
    arena: Arena, viewer: Person | None, address: str, player_id: str, enrolled: bool
) -> None:
    """For one's own bot, or oneself. The rating is kept, and matches in play are played out."""
    person = require_account(viewer)

    def write(session: Session) -> None:
        ladder = queries.lock_ladder(session, ladder_row(arena, session, address, person).id)
        player = player_row(session, player_id)
        bot = session.get(BotRow, player.id)
        if person.key != (player.id if bot is None else bot.owner_id):
            raise Forbidden("you can enrol and withdraw only yourself and your own bots")
        if not enrolled and session.get(RatingRow, (player.id, ladder.id)) is None:
            return
        if enrolled:
            _require_welcome(ladder, class_of(arena, session, ladder), person, bot)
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
    # A final table keeps its rows, or everybody below would move up.
    current = select(LadderRow.id).where(queries.IS_CURRENT)
    theirs = col(RatingRow.player_id).in_(keys) & col(RatingRow.ladder_id).in_(current)
    session.exec(update(RatingRow).where(theirs).values(enrolled=False))


def _require_welcome(
    ladder: LadderRow, group: Class | None, person: Person, bot: BotRow | None
) -> None:
    if group is not None and (person.key not in group.accounts or bot is None):
        raise Forbidden("only the bots of this class can enter its practice")
    if not is_open(ladder, group):
        raise Refused("this ladder is closed")


def _require_able(bot: BotRow, name: str, ladder: LadderRow) -> None:
    if bot.retired_at is not None:
        raise Refused(Phrase("%(name)s has been retired", name=name))
    if not bot.passed:
        raise Refused(Phrase("%(name)s has not passed the check", name=name))
    if ladder.variant not in variants_of(bot):
        raise Refused(Phrase("%(name)s does not play that variant", name=name))


def _open(session: Session, variant: Variant, now: int, group: Class | None = None) -> LadderRow:
    ladder = (
        practice_ladder(session, group) if group else queries.find_ladder(session, variant.name)
    )
    if ladder is None:
        pinned = house_player(session, house.default_level(variant))
        ladder = LadderRow(variant=variant.name, pinned_id=pinned.id, opened_at=now, paired_at=now)
        if group is not None:
            ladder.is_practice = True
            ladder.league_id, ladder.series_id = group.league_key, group.series_key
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
