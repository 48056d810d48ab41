"""A class's practice: who the viewer is to it, and matches between classmates' bots on request."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.authors.admission import Busy, admit, call_up
from arena.authors.practice import MAX_PRACTICE_MATCHES, PRACTICES_PER_ACCOUNT
from arena.authors.queries import dealt_today, matches_in_play, name_of
from arena.authors.views import bot_row, own_bot_row
from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import get_variant
from arena.ladders.access import class_at, is_open, ladder_row, no_ladder, practice_ladder
from arena.ladders.queries import subject_of
from arena.matches.browsing import MatchSummary, summarise_matches
from arena.store import locks
from arena.store.tables import (
    BotRow,
    LadderRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingRow,
    SeatRow,
)
from arena.tables.dealing import deal_arranged

_LATEST = 20
_ON_REQUEST = col(RankedMatchRow.unrated) == "practice"


class Classroom(Struct, frozen=True):
    name: str
    path: str
    """Of its league or series."""
    has_ladder: bool
    i_teach: bool
    i_belong: bool
    rivals: list[str]
    """Classmates' bots that the viewer may ask for matches."""
    requested: list[MatchSummary]
    """The latest matches on request that the viewer's bots have played."""


async def get_classroom(arena: Arena, address: str, viewer: Person | None) -> Classroom | None:
    """None for an address that is not a class's."""

    def read(session: Session) -> Classroom | None:
        if (group := class_at(arena, session, address, viewer)) is None:
            return None
        ladder, rivals, requested = practice_ladder(session, group), [], []
        belongs = viewer is not None and viewer.key in group.accounts
        if ladder is not None and viewer is not None and belongs:
            enrolled = (
                select(PlayerRow.name)
                .join(BotRow, col(BotRow.player_id) == PlayerRow.id)
                .join(RatingRow, col(RatingRow.player_id) == PlayerRow.id)
                .where(RatingRow.ladder_id == ladder.id, col(RatingRow.enrolled))
                .where(col(BotRow.owner_id).in_(group.accounts), col(BotRow.retired_at).is_(None))
            )
            rivals = sorted(session.exec(enrolled), key=str.casefold)
            requested = summarise_matches(arena, session, _requested(session, ladder, viewer))
        has_ladder = ladder is not None
        return Classroom(
            group.name, group.path, has_ladder, group.is_taught, belongs, rivals, requested
        )

    return await arena.database.read(read)


async def practise(
    arena: Arena, person: Person, address: str, own: str, rival: str, matches: int
) -> list[str]:
    """Deal unrated matches now, each bot taking the first side in turn. Returns their ids.

    Both must be on the class's ladder: that is how their owners have agreed to it.
    """
    if not 1 <= matches <= MAX_PRACTICE_MATCHES:
        raise Invalid(Phrase("ask for 1 to %(limit)s matches", limit=MAX_PRACTICE_MATCHES))

    def find(session: Session) -> tuple[LadderRow, list[BotRow]]:
        if (group := class_at(arena, session, address, person)) is None:
            raise no_ladder(address)
        if person.key not in group.accounts:
            raise Forbidden("only the bots of this class can enter its practice")
        ladder = ladder_row(arena, session, address, person)
        if not is_open(ladder, group):
            raise Refused("this ladder is closed")
        bots = [own_bot_row(session, person, own), bot_row(session, rival)]
        if bots[0] is bots[1]:
            raise Invalid("choose two different bots")
        for bot in bots:
            name, rating = name_of(session, bot.player_id), (bot.player_id, ladder.id)
            row = session.get(RatingRow, rating)
            if row is None or not row.enrolled or bot.owner_id not in group.accounts:
                raise Refused(Phrase("%(name)s is not on this class's ladder", name=name))
            if matches_in_play(session, bot.player_id, kind="fixture"):
                raise Busy(Phrase("%(name)s is playing a league match: try later", name=name))
        return ladder, bots

    ladder, bots = await arena.database.read(find)
    arena.rates.spend(PRACTICES_PER_ACCOUNT, "practice", person.key)
    for bot in bots:
        await call_up(arena, bot.player_id)

    def write(session: Session) -> list[str]:
        (ladder, bots), now = find(session), arena.clock.now_ms()
        locks.hold(session, subject_of(ladder), *(locks.player(bot.player_id) for bot in bots))
        variant, dealt, first = get_variant(ladder.variant), [], dealt_today(bots[0], now)
        if bots[1].owner_id != person.key:
            _require_spare(session, bots[1], matches, now)
        for key in sorted(bot.player_id for bot in bots):
            admit(session, key, variant, now, matches)
        mine, theirs = (session.get_one(PlayerRow, bot.player_id) for bot in bots)
        sides = [variant.side_of(seat) for seat in range(variant.players)]
        for number in range(first, first + matches):
            rows = [mine if side == number % variant.sides else theirs for side in sides]
            stored = deal_arranged(
                arena, session, variant, rows, kind="class", person_turn_ms=0, listed=False
            )
            session.add(
                RankedMatchRow(match_id=stored.key, ladder_id=ladder.id, unrated="practice")
            )
            dealt.append(stored.match.id)
        return dealt

    about = [subject_of(ladder), *(locks.player(bot.player_id) for bot in bots)]
    return await arena.database.write(write, about=about)


def _require_spare(session: Session, bot: BotRow, matches: int, now: int) -> None:
    """Classmates get half of each cap, so that they cannot keep a bot from its owner."""
    name, share = name_of(session, bot.player_id), (bot.max_at_once + 1) // 2
    latest = select(SeatRow.match_id).where(SeatRow.player_id == bot.player_id).distinct()
    today = latest.order_by(col(SeatRow.match_id).desc()).limit(dealt_today(bot, now))
    asked = select(func.count()).where(col(RankedMatchRow.match_id).in_(today), _ON_REQUEST)
    if session.exec(asked).one() + matches > (bot.max_per_day + 1) // 2:
        raise Refused(Phrase("%(name)s takes no more challenges today", name=name))
    if matches_in_play(session, bot.player_id, kind="class") + matches > share:
        raise Busy(
            Phrase(
                "%(name)s gives classmates up to %(cap)s matches at once: ask for fewer, or later",
                name=name,
                cap=share,
            )
        )


def _requested(session: Session, ladder: LadderRow, owner: Person) -> Sequence[MatchRow]:
    bots = select(BotRow.player_id).where(BotRow.owner_id == owner.key)
    seated = select(SeatRow).where(
        SeatRow.match_id == MatchRow.id, col(SeatRow.player_id).in_(bots)
    )
    return session.exec(
        select(MatchRow)
        .join(RankedMatchRow)
        .where(RankedMatchRow.ladder_id == ladder.id, col(RankedMatchRow.number).is_(None))
        .where(_ON_REQUEST, seated.exists())
        .order_by(col(MatchRow.id).desc())
        .limit(_LATEST)
    ).all()
