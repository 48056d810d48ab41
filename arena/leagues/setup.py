"""Creating a league on the site, seeing its plan, and starting it."""

import secrets
from collections.abc import Sequence
from statistics import fmean

import msgspec
from limits import parse
from msgspec.structs import replace
from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.competition import schedule
from arena.competition.stages.sizes import check_field, sizes
from arena.competition.stages.state import Seed
from arena.competition.stages.sureness import most_extra_fixtures
from arena.competition.terms import Entrant, Terms
from arena.competition.timetable import (
    HandIns,
    Schedule,
    entries_close,
    round_closes,
    round_opens,
    round_window,
    starting_at,
)
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused, as_invalid
from arena.core.person import Person, require_role
from arena.errors import Phrase
from arena.games import get_variant
from arena.leagues.access import organised_league, require_played_here
from arena.leagues.entrants.browsing import needs_check_in
from arena.leagues.entrants.consent import ask_again
from arena.leagues.entrants.entries import Entry, enter_all, remove_entrant
from arena.leagues.entrants.lineups import Member, require_bots_fit
from arena.leagues.fixtures.queries import last_logged, log_event
from arena.leagues.fixtures.times import BEFORE_THE_START, move_time, notice_ms, tell_entrants
from arena.leagues.queries import (
    Lineup,
    entrants_in,
    find_league,
    lineups_in,
    new_league,
    terms_of,
    variants_in,
)
from arena.leagues.stages.progress import begin_stages, draw_aside
from arena.store.tables import (
    AssistantRow,
    BotRow,
    FixtureRow,
    LeagueEventRow,
    LeagueRow,
    UnseenMoveRow,
)
from arena.times import in_ms, in_same_minute, moment

MAX_FIXTURES = 20_000
MAX_MATCHES = 1_000_000

_LEAGUES_PER_ORGANISER = parse("30/hour")
_RESERVED_SLUGS = ("new", "mine")
_FIXED_BY_ENTRIES = ("variant", "players", "same_owner_pairs")


async def create_league(arena: Arena, person: Person, terms: Terms) -> str:
    """Any entrants in the terms are accounts and bots of this site, by name. Returns the slug."""
    require_role(person, "organiser")
    spend_new_league(arena, person)

    def write(session: Session) -> str:
        now = arena.clock.now_ms()
        league = add_site_league(arena, session, person, terms)
        if terms.hand_ins:
            _require_deadline_ahead(terms.hand_ins, now)
        if plan := terms.schedule:
            _require_first_round_ahead(plan, now)
            if in_ms(entries_close(plan)) > now:
                league.entries_close_at = in_ms(entries_close(plan))
            elif len(terms.entrants) < get_variant(terms.variant).sides:
                raise Invalid("entries would already have closed, with too few entrants")
            else:
                cause = {"cause": "its entries closed before it was created"}
                log_event(session, league.id, "not-started", now, cause)
        enter_all(session, league, [_entry_of(entrant) for entrant in terms.entrants])
        return league.slug

    slug = await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)
    return slug


def spend_new_league(arena: Arena, person: Person) -> None:
    arena.rates.spend(_LEAGUES_PER_ORGANISER, "new league", person.key)


def add_site_league(arena: Arena, session: Session, person: Person, terms: Terms) -> LeagueRow:
    """With no entrants yet."""
    slug, now = _free_slug(session, terms), arena.clock.now_ms()
    league = new_league(terms, now, slug=slug, organiser_id=person.key, taking_entries=True)
    league.played_elsewhere = terms.hand_ins is not None
    apply_terms(league, terms, len(terms.entrants))
    session.add(league)
    session.flush()
    return league


async def change_league(arena: Arena, person: Person, slug: str, terms: Terms) -> None:
    """Until it starts, which this never causes. Its address stays, and `entrants` is ignored."""

    def write(session: Session) -> None:
        league = _unstarted(session, slug, person)
        old, has_entrants = terms_of(league), bool(entrants_in(session, league))
        if has_entrants and any(getattr(old, k) != getattr(terms, k) for k in _FIXED_BY_ENTRIES):
            raise Refused("the variant and who may play cannot change once there are entrants")
        if has_entrants and (old.hand_ins is None) != (terms.hand_ins is None):
            raise Refused("a league cannot begin or stop taking hand-ins once there are entrants")
        league.played_elsewhere = terms.hand_ins is not None
        move_deadline(session, league, old, terms, arena.clock.now_ms(), person.key)
        apply_terms(league, terms, len(_entered(session, league)))
        if set(variants_in(terms)) - set(variants_in(old)):
            require_bots_fit(session, league, terms)
        ask_again(session, league, old, terms)
        if terms.schedule is None:
            league.entries_close_at = None
        else:
            _change_dates(session, league, old.schedule, terms.schedule, arena.clock.now_ms())

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


def move_deadline(
    session: Session, league: LeagueRow, old: Terms, new: Terms, now: int, actor_key: int
) -> None:
    """One that has passed may be kept. Any change goes in the log."""
    if new.hand_ins is None:
        return
    closes = in_ms(new.hand_ins.closes)
    if old.hand_ins is None or closes != in_ms(old.hand_ins.closes):
        _require_deadline_ahead(new.hand_ins, now)
        log_event(session, league.id, "deadline", now, {"closes_ms": closes}, actor_id=actor_key)


def _require_deadline_ahead(hand_ins: HandIns, now: int) -> None:
    """The present minute will do, to close them at once."""
    if (closes := in_ms(hand_ins.closes)) < now and not in_same_minute(closes, now):
        raise Invalid("that deadline has passed: choose a later time")


async def delete_league(arena: Arena, person: Person, slug: str) -> None:
    """Only one that has not started."""

    def write(session: Session) -> None:
        league = _unstarted(session, slug, person)
        for entrant in entrants_in(session, league):
            remove_entrant(session, entrant)
        session.exec(delete(LeagueEventRow).where(col(LeagueEventRow.league_id) == league.id))
        session.exec(delete(AssistantRow).where(col(AssistantRow.league_id) == league.id))
        session.exec(delete(UnseenMoveRow).where(col(UnseenMoveRow.league_id) == league.id))
        session.flush()
        session.delete(league)

    await arena.database.write(write)


async def plan_league(arena: Arena, person: Person, slug: str) -> list[schedule.PlannedFixture]:
    """The fixtures that starting now would draw. Empty while there are too few entrants."""

    def read(session: Session) -> Terms:
        league = _unstarted(session, slug, person)
        entrants = tuple(Entrant(side.name) for side in _field(session, league))
        return replace(terms_of(league), entrants=entrants)

    terms = await arena.database.read(read)
    if len(terms.entrants) < get_variant(terms.variant).sides:
        return []
    with as_invalid():
        check_field(terms, len(terms.entrants))
    _check_size(terms, len(terms.entrants))
    return schedule.plan(terms, moment(arena.clock.now_ms()))


async def start_league(arena: Arena, person: Person, slug: str) -> None:
    """Close entries now. Rounds still open at their times."""

    def write(session: Session) -> int:
        league = _unstarted(session, slug, person)
        begin(arena, session, league, arena.clock.now_ms(), person.key)
        return league.id

    await draw_aside(arena, await arena.database.write(write))


def begin(
    arena: Arena, session: Session, league: LeagueRow, now: int, actor_key: int | None = None
) -> None:
    """Close its entries and begin its first stage. If it is refused, nothing has changed."""
    require_played_here(league)
    terms, sides = terms_of(league), _field(session, league)
    if len(sides) < terms.sides <= len(_entered(session, league)):
        raise Refused(Phrase("at least %(count)s entrants must check in", count=terms.sides))
    if len(sides) < terms.sides:
        raise Refused(Phrase("the league needs at least %(count)s entrants", count=terms.sides))
    with as_invalid():
        check_field(terms, len(sides))
    _check_size(terms, len(sides))
    if terms.schedule:
        plan = starting_at(terms.schedule, moment(now))
        league.terms = msgspec.json.encode(replace(terms, schedule=plan)).decode()
    drawn = {side.entrant.id for side in sides}
    for entrant in entrants_in(session, league):
        if entrant.id not in drawn:
            entrant.status = "absent" if entrant.status == "entered" else "lapsed"
    if terms.lock_versions:
        lock_versions(session, sides)
    league.taking_entries, league.entries_close_at = False, None
    log_event(session, league.id, "started", now, {"entrants": len(sides)}, actor_id=actor_key)
    field = [Seed(side.entrant.public_id, side.name) for side in sides]
    begin_stages(session, league, field, _ratings(arena, session, terms, sides), now)
    if terms.schedule and any(side.people for side in sides):
        opens = in_ms(round_window(plan, 1, moment(now))[0])
        _give_notice(session, league, in_ms(round_opens(terms.schedule, 1)), opens, now)


def _ratings(
    arena: Arena, session: Session, terms: Terms, sides: Sequence[Lineup]
) -> dict[str, float]:
    """By entrant id, for those that have one. A pair's is the mean of its rated players'."""
    if terms.seeding != "rating":
        return {}
    keys = {player.id for side in sides for player in side.players}
    rated = arena.hooks.ladder_ratings(session, terms.in_stage(1).variant, keys)
    return {
        side.entrant.public_id: fmean(known)
        for side in sides
        if (known := [rated[player.id] for player in side.players if player.id in rated])
    }


def lock_versions(session: Session, sides: Sequence[Lineup]) -> None:
    bots = select(BotRow.player_id, BotRow.version)
    seats = [each for side in sides for each in side.bot_seats]
    versions = dict(session.exec(bots.where(col(BotRow.player_id).in_(dict(seats)))).all())
    for key, seat in seats:
        if seat.locked_version is None:
            seat.locked_version = versions[key] or ""


def _give_notice(session: Session, league: LeagueRow, planned: int, opens: int, now: int) -> None:
    """Of a first round that opens late, or whose date was changed shortly before it."""
    change = last_logged(session, league.id, "rescheduled")
    if opens == planned and (change is None or opens >= change.at_ms + notice_ms(league)):
        return
    first_round = select(FixtureRow).where(FixtureRow.league_id == league.id, FixtureRow.round == 1)
    for fixture in session.exec(first_round.where(col(FixtureRow.set_at).is_not(None))).all():
        fixture.set_at = planned
        move_time(session, fixture, opens, now)


def _change_dates(
    session: Session, league: LeagueRow, old: Schedule | None, new: Schedule, now: int
) -> None:
    """A closing date that has passed may be kept, and the league then waits to be started."""
    opens, closing = in_ms(round_opens(new, 1)), in_ms(entries_close(new))
    is_moved = old is None or not in_same_minute(opens, in_ms(round_opens(old, 1)))
    if is_moved:
        _require_first_round_ahead(new, now)
    if closing > now:
        league.entries_close_at = closing
    elif old is None or not in_same_minute(closing, in_ms(entries_close(old))):
        raise Invalid("entries would already have closed: choose a later time, or start it now")
    expected = [key for key, side in lineups_in(session, league.id).items() if side.people]
    if is_moved and expected:
        window = {"opens_ms": opens, "closes_ms": in_ms(round_closes(new, 1))}
        log_event(session, league.id, "rescheduled", now, window, round=1)
        tell_entrants(session, league.id, BEFORE_THE_START, expected)


def _require_first_round_ahead(plan: Schedule, now: int) -> None:
    if in_ms(round_closes(plan, 1)) <= now:
        raise Invalid("the first round would already be over: choose a later time")


def apply_terms(league: LeagueRow, terms: Terms, entrants: int) -> None:
    _check_size(terms, entrants)
    if terms.visibility == "members" and terms.entry != "invitation":
        raise Invalid("outsiders cannot see a members-only league, so entry must be by invitation")
    league.name, league.variant, league.visibility = terms.name, terms.variant, terms.visibility
    league.terms = msgspec.json.encode(replace(terms, entrants=())).decode()


def _check_size(terms: Terms, entrants: int) -> None:
    stages = sizes(terms, entrants)
    fixtures, matches = sum(s.fixtures for s in stages), sum(s.matches for s in stages)
    limit = Phrase(
        "a league on the site has up to %(fixtures)s fixtures and %(matches)s matches",
        fixtures=MAX_FIXTURES,
        matches=MAX_MATCHES,
    )
    if fixtures > MAX_FIXTURES or matches > MAX_MATCHES:
        raise Invalid(limit)
    fixtures += sum(most_extra_fixtures(terms, n, s.entrants) for n, s in enumerate(stages, 1))
    if fixtures > MAX_FIXTURES or matches + terms.most_extra_matches > MAX_MATCHES:
        raise Invalid(
            Phrase("%(limit)s, counting the extra ones: allow fewer extra matches", limit=limit)
        )
    if terms.schedule is not None:
        with as_invalid():
            round_closes(terms.schedule, sum(stage.rounds for stage in stages))


def _free_slug(session: Session, terms: Terms) -> str:
    # Its address is all that hides an unlisted league, so that must not be one to guess.
    slug = terms.slug
    if terms.visibility != "public" or slug in _RESERVED_SLUGS or find_league(session, slug):
        return f"{slug}-{secrets.token_hex(5)}"
    return slug


def _unstarted(session: Session, slug: str, person: Person) -> LeagueRow:
    league = organised_league(session, slug, person)
    if not league.taking_entries:
        raise Refused("this league has already started")
    return league


def _entered(session: Session, league: LeagueRow) -> list[Lineup]:
    return [s for s in lineups_in(session, league.id).values() if s.entrant.status == "entered"]


def _field(session: Session, league: LeagueRow) -> list[Lineup]:
    terms = terms_of(league)
    return [side for side in _entered(session, league) if not needs_check_in(terms, side)]


def _entry_of(entrant: Entrant) -> Entry:
    members = [
        Member("bot", bot) if bot else Member("person", person or "")
        for bot, person in entrant.seats()
    ]
    return Entry(tuple(members), entrant.name)
