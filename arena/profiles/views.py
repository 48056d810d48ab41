"""A player's results, figures and achievements, as one viewer may see them."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.accounts.queries import player_row
from arena.competition.intervals import wilson_interval
from arena.core import house
from arena.core.context import Arena
from arena.core.person import Person
from arena.matches.browsing import LeagueLink
from arena.profiles.achievements import Achievement, achievements_of
from arena.profiles.queries import ALL, PEOPLE, Career, Tally, load_career
from arena.profiles.seen_totals import career_seen
from arena.store.players import HOUSE
from arena.store.tables import EntrantRow, LeagueRow, PersonRow, PlayerRow, TallyRow
from arena.times import moment

Kind = Literal["guest", "account", "deleted", "house", "bot"]


class Results(Struct, frozen=True):
    game: str
    against: str
    played: int
    won: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    streak: int
    """Wins in a row, up to the latest match."""
    best_streak: int


class Profile(Struct, frozen=True):
    id: str
    name: str
    kind: Kind
    joined_at: datetime | None
    league: LeagueLink | None
    """For a bot that a league's file named, that league, if it is public."""
    results: list[Results]
    """For each game and kind of rival that has been played. A bot's are against people only."""
    figures: dict[str, dict[str, int]]
    """By game, then by name. One that is missing is 0."""
    achievements: list[Achievement]


async def get_profile(arena: Arena, viewer: Person | None, player_id: str) -> Profile:
    def read(session: Session) -> Profile:
        player = player_row(session, player_id)
        is_own = viewer is not None and viewer.key == player.id
        return _profile(session, player, career_seen(session, player, viewer), is_own)

    return await arena.database.read(read)


def profile_of(session: Session, player: PlayerRow, *, is_own: bool) -> Profile:
    """With every match counted."""
    return _profile(session, player, load_career(session, player.id), is_own)


def _profile(session: Session, player: PlayerRow, career: Career, is_own: bool) -> Profile:
    person = session.get(PersonRow, player.id)
    figures: dict[str, dict[str, int]] = {}
    for (game, name), row in sorted(career.figures.items()):
        figures.setdefault(game, {})[name] = row.value
    return Profile(
        id=player.public_id,
        name=player.name,
        kind=_kind_of(player, person),
        joined_at=None if person is None else moment(person.created_at),
        league=_league_of(session, player),
        results=[results_of(row) for row in sorted(career.tallies.values(), key=_reading_order)],
        figures=figures,
        achievements=[] if person is None else achievements_of(session, career, is_own=is_own),
    )


def results_of(row: Tally | TallyRow) -> Results:
    low, high = wilson_interval(row.won, row.played)
    rate = row.won / row.played
    return Results(
        row.game, row.against, row.played, row.won, rate, low, high, row.streak, row.best_streak
    )


def _reading_order(row: Tally) -> tuple[str, int, str]:
    rivals = [ALL, PEOPLE, *(HOUSE + level for level in house.levels()), row.against]
    return row.game, rivals.index(row.against), row.against


def _kind_of(player: PlayerRow, person: PersonRow | None) -> Kind:
    if player.kind != "person":
        return "house" if player.kind == "house" else "bot"
    if person is None:
        return "deleted"
    return "guest" if person.password_hash is None else "account"


def _league_of(session: Session, player: PlayerRow) -> LeagueLink | None:
    found = session.exec(
        select(LeagueRow.slug, LeagueRow.name)
        .join(EntrantRow, col(EntrantRow.league_id) == LeagueRow.id)
        .where(EntrantRow.public_id == player.public_id, LeagueRow.visibility == "public")
    ).first()
    return None if found is None else LeagueLink(*found)
