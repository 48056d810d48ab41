"""What can be taken away from a league: its standings, its invitations and its records."""

import csv
import io
import re
from collections.abc import AsyncIterator

import xlsxwriter
from limits import parse
from msgspec import Struct
from msgspec.structs import asdict
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import Person, require_account
from arena.games import get_variant
from arena.leagues.access import entrants_of, league_row, withholds_replays
from arena.leagues.browsing import League, LeagueStanding, get_league
from arena.leagues.entrants.browsing import EntrantSummary
from arena.matches.browsing import Withheld, league_records
from arena.referee.records import record_line
from arena.store.tables import EntrantPlayerRow, EntrantRow, LeagueRow

_RECORD_EXPORTS_PER_ADDRESS = parse("60/minute")
_TOTALS = (
    *("rank", "id", "name", "status", "one_owner", "played", "won", "lost"),
    *("walkovers_won", "walkovers_lost", "faults", "win_rate", "win_rate_low", "win_rate_high"),
    *("score_for", "score_against", "sonneborn_berger", "tie_break", "too_close"),
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")

Row = dict[str, object]


class Sheet(Struct, frozen=True):
    columns: list[str]
    rows: list[Row]

    def as_csv(self) -> bytes:
        """With the byte-order mark that tells Excel it is UTF-8."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.columns)
        writer.writerows([_cell(row[column]) for column in self.columns] for row in self.rows)
        return text.getvalue().encode("utf-8-sig")

    def as_xlsx(self) -> bytes:
        """Text is stored as text, so it keeps its leading zeros and is never run."""
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.write_row(0, 0, self.columns, book.add_format({"bold": True}))
            for number, row in enumerate(self.rows, 1):
                sheet.write_row(number, 0, [row[column] for column in self.columns])
            sheet.freeze_panes(1, 0)
            sheet.autofit()
        return file.getvalue()


async def standings_sheet(
    arena: Arena, slug: str, viewer: Person | None, *, with_roster: bool = False
) -> Sheet:
    """Annulled entrants come last, with no rank. `with_roster` is for the organiser."""
    league = await get_league(arena, slug, viewer)
    if with_roster:
        _require_organiser(league, viewer)
    variant = get_variant(league.summary.variant)
    fields = ("id", "name", *(("roster_name", "outside_id") if with_roster else ()))
    seats = range(1, variant.players // variant.sides + 1)
    columns = [*_TOTALS, *(f"player_{seat}_{field}" for seat in seats for field in fields)]
    entrants = {entrant.id: entrant for entrant in league.entrants}
    rows = [_row(standing, entrants[standing.id]) for standing in league.standings]
    rows += [_row(None, entrant) for entrant in league.entrants if entrant.status == "annulled"]
    return Sheet(columns, [{column: row[column] for column in columns} for row in rows])


async def invitations_sheet(arena: Arena, slug: str, person: Person, site_url: str) -> Sheet:
    """A row for each invited person, with their link until they have used it."""
    league = await get_league(arena, slug, person)
    _require_organiser(league, person)
    return Sheet(
        ["name", "outside_id", "team", "link", "joined_as"],
        [
            {
                "name": seat.roster_name,
                "outside_id": seat.outside_id,
                "team": _team(entrant),
                "link": seat.invitation and f"{site_url}/invitations/{seat.invitation}",
                "joined_as": seat.player and seat.player.name,
            }
            for entrant in league.entrants
            for seat in entrant.seats
            if seat.roster_name or seat.invitation
        ],
    )


async def record_lines(
    arena: Arena, slug: str, viewer: Person | None, address: str
) -> AsyncIterator[bytes]:
    """Any refusal is raised by this call, before the first line is asked for."""

    def check(session: Session) -> None:
        if withholds_replays(league_row(session, slug, viewer), viewer):
            raise Withheld("this league's replays are withheld until it is over")

    await arena.database.read(check)
    arena.rates.spend(_RECORD_EXPORTS_PER_ADDRESS, "league records", address)
    return (record_line(record) async for record in league_records(arena, slug, viewer))


def exported_leagues(session: Session, person: Person) -> object:
    """For a person's own export: what they organise, and what is kept of them as an entrant."""
    own = select(LeagueRow).where(LeagueRow.organiser_id == person.key)
    organised = session.exec(own.order_by(col(LeagueRow.id)))
    entries = []
    for entrant in session.exec(entrants_of(person).order_by(col(EntrantRow.id))).all():
        league = session.get_one(LeagueRow, entrant.league_id)
        seat = session.exec(
            select(EntrantPlayerRow).where(
                EntrantPlayerRow.entrant_id == entrant.id, EntrantPlayerRow.player_id == person.key
            )
        ).first()
        entries.append(
            {
                "league": {"slug": league.slug, "name": league.name},
                "id": entrant.public_id,
                **entrant.model_dump(include={"status", "played", "won"}),
                "team": entrant.name or None,
                "roster_name": seat and seat.roster_name,
                "outside_id": seat and seat.outside_id,
            }
        )
    return {"organised": [{"slug": r.slug, "name": r.name} for r in organised], "entered": entries}


def _require_organiser(league: League, viewer: Person | None) -> None:
    require_account(viewer)
    if not league.i_organise:
        raise Forbidden("only the league's organiser can do that")


def _team(entrant: EntrantSummary) -> str | None:
    if len(entrant.seats) == 1:
        return None
    joined = " & ".join(dict.fromkeys(seat.player.name for seat in entrant.seats if seat.player))
    listed = [s.roster_name or (s.player.name if s.player else None) for s in entrant.seats]
    return entrant.name if entrant.name != joined else " & ".join(filter(None, listed))


def _row(standing: LeagueStanding | None, entrant: EntrantSummary) -> Row:
    row: Row = dict.fromkeys(_TOTALS) if standing is None else asdict(standing)
    row.update(id=entrant.id, name=entrant.name, status=entrant.status, one_owner=entrant.one_owner)
    for seat in entrant.seats:
        prefix = f"player_{seat.position + 1}_"
        row[prefix + "id"] = seat.player and seat.player.id
        row[prefix + "name"] = seat.player and seat.player.name
        row[prefix + "roster_name"], row[prefix + "outside_id"] = seat.roster_name, seat.outside_id
    return row


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{abs(value):.4f}"
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value
