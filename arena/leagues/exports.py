"""What can be taken away from a league: its standings, its invitations and its records."""

from collections import Counter
from collections.abc import AsyncIterator

from limits import parse
from msgspec.structs import asdict
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import Person, require_account
from arena.core.sheets import Row, Sheet
from arena.games import get_variant
from arena.leagues.access import entrants_of, league_row, withholds_replays
from arena.leagues.browsing import League, LeagueStanding, get_league
from arena.leagues.entrants.browsing import EntrantSummary
from arena.leagues.showing.sheets import tables_in
from arena.matches.browsing import Withheld, league_records
from arena.referee.records import record_line
from arena.store.tables import (
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    RoomScoreRow,
)
from arena.store.tables.leagues import IN_DRAW

_RECORD_EXPORTS_PER_ADDRESS = parse("60/minute")
_TOTALS = (
    *("rank", "id", "name", "status", "one_owner", "played", "won", "lost"),
    *("walkovers_won", "walkovers_lost", "faults", "win_rate", "win_rate_low", "win_rate_high"),
    *("score_for", "score_against", "sonneborn_berger", "tie_break", "too_close"),
)
_OF_STAGES = ("stage", "group", "seed", "fixtures_won", "buchholz", "byes", "goes_on")
LUCK_COLUMNS = (
    *("adjusted", "adjusted_low", "adjusted_high", "best_rank", "worst_rank"),
    *("extra_played", "edge"),
)

_Groups = dict[tuple[str, int], int | None]
"""By entrant id and stage."""


async def standings_sheet(
    arena: Arena,
    slug: str,
    viewer: Person | None,
    stage: int | None = None,
    *,
    with_roster: bool = False,
) -> Sheet:
    """The league's, with annulled entrants last and unranked, or one stage's tables.

    `with_roster` is for the organiser.
    """

    def read(session: Session) -> tuple[list[LeagueStanding], _Groups, Counter[str]]:
        row = league_row(session, slug, viewer)
        standings = league.standings
        if stage is not None:
            standings = [each for table in tables_in(session, row, stage) for each in table.rows]
        return standings, _groups(session, row), _real_card_matches(session, row, stage)

    league = await get_league(arena, slug, viewer)
    if with_roster:
        _require_organiser(league, viewer)
    variant = get_variant(league.summary.variant)
    fields = ("id", "name", *(("roster_name", "outside_id") if with_roster else ()))
    seats = range(1, variant.players // variant.sides + 1)
    columns = [*_TOTALS, *(f"player_{seat}_{field}" for seat in seats for field in fields)]
    columns += [*_OF_STAGES, "real_card_matches", *LUCK_COLUMNS]
    standings, groups, in_the_room = await arena.database.read(read)
    entrants = {entrant.id: entrant for entrant in league.entrants}
    rows = [
        _row(each, entrants[each.id])
        | {"group": groups.get((each.id, each.stage)), "real_card_matches": in_the_room[each.id]}
        for each in standings
        if each.id in entrants
    ]
    if stage is None:
        rows += [_row(None, entrant) for entrant in league.entrants if entrant.status == "annulled"]
    return Sheet(columns, [{column: row.get(column) for column in columns} for row in rows])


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


def _groups(session: Session, league: LeagueRow) -> _Groups:
    sides = select(EntrantRow.public_id, FixtureRow.stage, FixtureRow.group).distinct()
    sides = sides.select_from(FixtureRow).join(FixtureSideRow).join(EntrantRow)
    in_groups = (FixtureRow.league_id == league.id, col(FixtureRow.group).is_not(None), IN_DRAW)
    return {(id, stage): group for id, stage, group in session.exec(sides.where(*in_groups))}


def _real_card_matches(session: Session, league: LeagueRow, stage: int | None) -> Counter[str]:
    """By entrant id."""
    sides = select(EntrantRow.public_id).select_from(RoomScoreRow).join(FixtureRow)
    sides = sides.join(FixtureSideRow).join(EntrantRow).where(FixtureRow.league_id == league.id)
    sides = sides.where(col(RoomScoreRow.fixture_match) >= FixtureRow.counts_from)
    return Counter(session.exec(sides.where(FixtureRow.stage == stage) if stage else sides))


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
    row: Row = {} if standing is None else asdict(standing)
    row.update(id=entrant.id, name=entrant.name, status=entrant.status, one_owner=entrant.one_owner)
    for seat in entrant.seats:
        prefix = f"player_{seat.position + 1}_"
        row[prefix + "id"] = seat.player and seat.player.id
        row[prefix + "name"] = seat.player and seat.player.name
        row[prefix + "roster_name"], row[prefix + "outside_id"] = seat.roster_name, seat.outside_id
    return row
