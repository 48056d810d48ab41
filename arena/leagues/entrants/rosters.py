"""Reading a roster for a league, and turning it into invitations or guests."""

from functools import partial

from sqlmodel import Session

from arena.competition.roster import Choices, Listed, Pairs, Roster, already_in, read_roster
from arena.competition.roster_rows import check_size, on_line
from arena.core.context import Arena
from arena.core.errors import Invalid, as_invalid
from arena.core.person import Person
from arena.core.uploads import parse_aside
from arena.games import get_variant
from arena.leagues.access import organised_league
from arena.leagues.entrants import workbooks
from arena.leagues.entrants.entries import BadEntry, Entry, enter_all
from arena.leagues.entrants.guests import takes_guests
from arena.leagues.entrants.lineups import Member
from arena.leagues.queries import lineups_in, terms_of
from arena.store.tables import LeagueRow
from arena.textfiles import decode_text

MAX_PROBLEMS = 20


class BadRoster(Invalid):
    def __init__(self, *problems: str) -> None:
        self.problems = problems[:MAX_PROBLEMS]
        super().__init__("; ".join(self.problems))


async def preview_roster(
    arena: Arena, person: Person, slug: str, data: bytes | str, choices: Choices
) -> tuple[str, Roster]:
    """A file or pasted cells as text, and what that means. Nobody is invited."""

    def read(session: Session) -> tuple[Pairs, list[Listed], int]:
        league = organised_league(session, slug, person)
        return _pairs_in(league), _entered(session, league), get_variant(league.variant).side_size

    pairs, entered, size = await arena.database.read(read)

    def parse() -> tuple[str, Roster]:
        if isinstance(data, bytes) and workbooks.is_workbook(data):
            text = workbooks.first_sheet(data)
        else:
            check_size(len(data))
            text = decode_text(data)
        return text, read_roster(text, pairs, choices, entered, size)

    with as_invalid():
        return await parse_aside(parse)


async def import_roster(
    arena: Arena,
    person: Person,
    slug: str,
    data: bytes,
    choices: Choices,
    guests: bool | None = None,
) -> list[str]:
    """With no preview, so a row that may be nobody must be ticked or unticked beforehand."""
    _, roster = await preview_roster(arena, person, slug, data, choices)
    if not roster.problem and (
        doubts := [
            on_line(row.line, f"{row.doubt}: send skip={row.line} to leave it out")
            + ("" if row.problem else f", or keep={row.line}")
            for row in roster.rows
            if row.doubt and row.line not in choices.ticks
        ]
    ):
        raise BadRoster(*doubts, *(roster.problems() if roster.entries else ()))
    return await invite_roster(arena, person, slug, roster, guests)


async def invite_roster(
    arena: Arena, person: Person, slug: str, roster: Roster, guests: bool | None = None
) -> list[str]:
    """Everybody who is ticked, or nobody. `guests` are entered at once. Returns entrants' ids."""
    if problems := roster.problems():
        raise BadRoster(*problems)

    def write(session: Session) -> list[str]:
        league = organised_league(session, slug, person)
        as_guests = takes_guests(terms_of(league)) if guests is None else guests
        member = partial(Member, "guest" if as_guests else "invitee")
        entries = [
            Entry(tuple(member(one.name, one.outside_id) for one in row.people), row.team)
            for row in roster.entries
        ]
        # With no ids, nothing else would stop the same list being sent twice at once.
        if again := already_in(roster.entries, _entered(session, league)):
            raise BadRoster(*again)
        try:
            return enter_all(session, league, entries)
        except BadEntry as error:
            raise BadRoster(on_line(roster.entries[error.index].line, error.cause)) from None

    return await arena.database.write(write)


def _pairs_in(league: LeagueRow) -> Pairs:
    variant = get_variant(league.variant)
    if variant.players == variant.sides:
        return "never"
    return "allowed" if terms_of(league).players == "bots" else "always"


def _entered(session: Session, league: LeagueRow) -> list[Listed]:
    return [
        Listed(seat.roster_name or "", seat.outside_id)
        for lineup in lineups_in(session, league.id).values()
        for seat, _ in lineup.seats
    ]
