"""Leagues as a viewer may see them. Bots' files and addresses never come out."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import bindparam, func, or_
from sqlmodel import Session, col, select

from arena.competition.stages.lots import commitment
from arena.competition.stages.stage import Stage
from arena.competition.standings import LastResort, Meeting, RankBy, TieBreak
from arena.competition.terms import EntryRule, Players, Seeding, Visibility
from arena.competition.timetable import HandIns, Schedule
from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person, require_account
from arena.leagues.access import entrants_of, league_row, may_organise, may_see
from arena.leagues.entrants.browsing import (
    EntrantPlayer,
    EntrantSummary,
    player_of,
    summarise_entrants,
)
from arena.leagues.luck import is_luck_pending
from arena.leagues.queries import lineups_in, terms_of
from arena.leagues.stages.browsing import LeagueStanding as LeagueStanding
from arena.leagues.stages.browsing import expected_matches, meetings_in, standings_of
from arena.leagues.stages.states import shown_states, withholds_luck
from arena.matches.browsing import MatchSummary, Status, summarise_matches
from arena.store.plain import rows_of, run
from arena.store.tables import (
    AssistantRow,
    EntrantRow,
    FixtureRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
)
from arena.store.tables.leagues import IN_STANDINGS
from arena.times import moment, moment_if_any

Phase = Literal["entering", "playing", "paused", "finished"]

_LATEST_MATCHES = (
    select(*MatchRow.__table__.c)
    .where(MatchRow.league_id == bindparam("key"), col(MatchRow.finished_at).is_not(None))
    .order_by(col(MatchRow.finished_at).desc(), col(MatchRow.id).desc())
    .limit(10)
)
_COUNTS = select(
    select(func.count())
    .where(EntrantRow.league_id == bindparam("key"), col(EntrantRow.status).in_(IN_STANDINGS))
    .scalar_subquery(),
    select(func.coalesce(func.sum(FixtureRow.unplayed), 0))
    .where(FixtureRow.league_id == bindparam("key"), FixtureRow.settled_by == "annulled")
    .scalar_subquery(),
)
_PUBLIC_NAMES = (
    select(LeagueRow.slug, LeagueRow.name)
    .where(LeagueRow.visibility == "public")
    .order_by(col(LeagueRow.id).desc())
    .limit(DEFAULT_LIMIT)
)


class LeagueSummary(Struct, frozen=True):
    slug: str
    name: str
    variant: str
    status: Status
    """`playing` from its creation to its end; `phase` tells more."""
    entrants: int
    legs: int
    matches_per_fixture: int
    turn_seconds: float
    matches_finished: int
    matches_total: int
    """An estimate while rounds are still to be drawn. Neither count has annulled matches."""
    created_at: datetime
    finished_at: datetime | None
    phase: Phase
    organiser: EntrantPlayer | None
    """None for a league that `arena league run` plays."""
    players: Players
    person_turn_seconds: int
    entry: EntryRule
    visibility: Visibility
    withhold_replays: bool
    lock_versions: bool
    same_owner_pairs: bool
    schedule: Schedule | None
    entries_close_at: datetime | None
    stages: tuple[Stage, ...]
    """As its terms give them. With none it is one round-robin."""
    stage: int
    """The latest that has begun, or 0."""
    seeding: Seeding
    tie_breaks: tuple[TieBreak, ...]
    last_resort: LastResort
    rank_by: RankBy
    sure_of: tuple[int, ...]
    sure_percent: int
    extra_matches: int
    draw_seed_hash: str | None
    """The SHA-256 of `draw_seed`, which is shown once the league has started."""
    draw_seed: str | None
    check_in: bool
    round_minutes: int
    real_cards: bool
    is_evening: bool
    """It has people and no schedule, so its rounds follow one another."""
    hand_ins: HandIns | None
    played_elsewhere: bool
    """Its organiser plays it on their own machine, and publishes the records."""
    luck: Literal["measured", "measuring", "withheld"]
    """While it is `measuring`, older matches count in `adjusted` with the luck known so far."""


_TERMS_SHOWN = set(LeagueSummary.__struct_fields__) - {"entrants"}


class League(Struct, frozen=True):
    summary: LeagueSummary
    standings: list[LeagueStanding]
    """Its table if it has just one, and else the ranking of all its entrants."""
    meetings: list[Meeting]
    latest: list[MatchSummary]
    """The matches that finished last, the latest first."""
    entrants: list[EntrantSummary]
    i_organise: bool


async def list_leagues(
    arena: Arena,
    *,
    status: Status | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    of: Person | None = None,
) -> Page[LeagueSummary]:
    """The public ones, or else all those `of` a person: that they run, assist at or are in."""
    query = select(LeagueRow)
    if of is None:
        query = query.where(LeagueRow.visibility == "public")
    else:
        entered = entrants_of(require_account(of)).with_only_columns(col(EntrantRow.league_id))
        assisted = select(AssistantRow.league_id).where(AssistantRow.player_id == of.key)
        is_in = col(LeagueRow.id).in_(entered) | col(LeagueRow.id).in_(assisted)
        query = query.where(or_(col(LeagueRow.organiser_id) == of.key, is_in))
    if status is not None:
        playing = col(LeagueRow.finished_at).is_(None)
        query = query.where(playing if status == "playing" else ~playing)

    def summarise(session: Session, rows: Sequence[LeagueRow]) -> list[LeagueSummary]:
        return [summary_of(session, row) for row in rows if may_see(session, row, of)]

    return await arena.database.read(
        lambda session: page_of(session, query, LeagueRow.id, cursor, limit, summarise)
    )


async def public_league_names(arena: Arena) -> dict[str, str]:
    """Of the latest, by slug."""
    return dict(await arena.database.read(lambda session: session.exec(_PUBLIC_NAMES).all()))


async def names_in_league(
    arena: Arena, slug: str, viewer: Person | None
) -> tuple[str, dict[str, str]]:
    """Its own, and by id those of the players that its matches can have."""

    def read(session: Session) -> tuple[str, dict[str, str]]:
        league = league_row(session, slug, viewer)
        everybody = lineups_in(session, league.id).values()
        sides = [side for side in everybody if side.entrant.status in IN_STANDINGS]
        if league.played_elsewhere:
            # Its matches were played by each entrant's code, under the entrant's own id.
            return league.name, {side.entrant.public_id: side.name for side in sides}
        seated = [(row, side) for side in sides for row in side.distinct_players]
        # A house bot may play for several entrants, and then has no one name in the standings.
        entered = Counter(row.id for row, _ in seated)
        return league.name, {
            row.public_id: side.name
            if entered[row.id] == len(side.distinct_players) == 1
            else row.name
            for row, side in seated
        }

    return await arena.database.read(read)


async def get_summary(arena: Arena, slug: str, viewer: Person | None = None) -> LeagueSummary:
    return await arena.database.read(lambda s: summary_of(s, league_row(s, slug, viewer)))


async def get_league(arena: Arena, slug: str, viewer: Person | None = None) -> League:
    def read(session: Session) -> League:
        row = league_row(session, slug, viewer)
        everybody = lineups_in(session, row.id).values()
        states = shown_states(session, row)
        return League(
            summary_of(session, row),
            standings_of(session, row, everybody, states),
            meetings_in(states),
            latest_matches(arena, session, row),
            summarise_entrants(session, row, everybody, viewer),
            may_organise(row, viewer) and row.organiser_id is not None,
        )

    return await arena.database.read(read)


def latest_matches(arena: Arena, session: Session, row: LeagueRow) -> list[MatchSummary]:
    latest = rows_of(session, MatchRow, _LATEST_MATCHES, key=row.id)
    return summarise_matches(arena, session, latest)


def summary_of(session: Session, row: LeagueRow) -> LeagueSummary:
    shown = {key: value for key, value in asdict(terms_of(row)).items() if key in _TERMS_SHOWN}
    entrants, annulled = run(session, _COUNTS, key=row.id).one()
    organiser = None if row.organiser_id is None else session.get_one(PlayerRow, row.organiser_id)
    # A published run brings its own seed, so none can be promised beforehand.
    awaits_run = row.played_elsewhere and row.taking_entries
    return LeagueSummary(
        slug=row.slug,
        status="playing" if row.finished_at is None else "finished",
        entrants=entrants,
        matches_finished=row.matches_finished - annulled,
        matches_total=expected_matches(session, row) - annulled,
        created_at=moment(row.created_at),
        finished_at=moment_if_any(row.finished_at),
        phase=_phase(row),
        organiser=None if organiser is None else player_of(organiser),
        entries_close_at=moment_if_any(row.entries_close_at),
        stage=row.stage,
        draw_seed_hash=commitment(row.draw_seed) if row.draw_seed and not awaits_run else None,
        draw_seed=None if row.taking_entries else row.draw_seed,
        is_evening=terms_of(row).is_evening,
        luck=_luck(session, row),
        played_elsewhere=row.played_elsewhere,
        **shown,
    )


def _luck(session: Session, row: LeagueRow) -> Literal["measured", "measuring", "withheld"]:
    if withholds_luck(row):
        return "withheld"
    return "measuring" if is_luck_pending(session, row) else "measured"


def _phase(row: LeagueRow) -> Phase:
    if row.taking_entries:
        return "entering"
    if row.finished_at is not None:
        return "finished"
    return "playing" if row.paused_at is None else "paused"
