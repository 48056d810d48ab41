"""Unrated matches of a submitted bot against house bots."""

from limits import parse
from sqlmodel import Session

from arena.authors.admission import admit, call_up
from arena.authors.views import own_bot_row
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import get_variant
from arena.matches.hosting import add_hosted_match, seated
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id
from arena.store import locks
from arena.store.players import house_player
from arena.store.tables import PlayerRow

MAX_PRACTICE_MATCHES = 50

PRACTICES_PER_ACCOUNT = parse("20/minute")


async def start_practice(
    arena: Arena, person: Person, name: str, variant_name: str, opponent: str, matches: int
) -> list[str]:
    """Deal matches against a house bot now, the bot taking each side in turn. Returns their ids."""
    variant = get_variant(variant_name)
    if opponent not in (able := house.levels(variant)):
        names = ", ".join(able)
        raise Invalid(Phrase("the opponent must be a house bot: %(names)s", names=names))
    if not 1 <= matches <= MAX_PRACTICE_MATCHES:
        raise Invalid(Phrase("ask for 1 to %(limit)s matches", limit=MAX_PRACTICE_MATCHES))
    key = await arena.database.read(lambda session: own_bot_row(session, person, name).player_id)
    arena.rates.spend(PRACTICES_PER_ACCOUNT, "practice", person.key)
    await call_up(arena, key)

    def write(session: Session) -> list[str]:
        now = arena.clock.now_ms()
        dealt_today = admit(session, key, variant, now, matches).matches_that_day
        own, rival = session.get_one(PlayerRow, key), house_player(session, opponent)
        dealt = []
        for number in range(dealt_today - matches, dealt_today):
            sides = [variant.side_of(seat) for seat in range(variant.players)]
            rows = [own if side == number % variant.sides else rival for side in sides]
            players, sitters = seated(session, rows)
            match = Match(new_id(), variant, new_seed(), players)
            dealt.append(add_hosted_match(arena, session, match, sitters, kind="practice").match.id)
        return dealt

    return await arena.database.write(write, about=[locks.player(key)])
