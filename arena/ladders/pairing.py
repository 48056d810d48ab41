"""Finding a ladder's next tables, and dealing them.

A table is proposed from one reading, its bots are woken, and the transaction that deals it checks
everything again. So several processes may propose at once, and no more is dealt than should be.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from random import Random

from msgspec import Struct
from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select

from arena.authors.admission import admit
from arena.authors.queries import dealt_today, matches_in_play
from arena.authors.views import status_of, variants_of
from arena.competition import matchmaking
from arena.competition.matchmaking import Candidate, Lineup, Owners
from arena.competition.ratings import at_version, first_rating
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.hooks import Class
from arena.games import get_variant
from arena.ladders import queries
from arena.ladders.access import class_of, is_open
from arena.ladders.search import AWAY_MS, OWN_RATING
from arena.store import locks
from arena.store.matches import StoredMatch
from arena.store.plain import add_rows, put_rows, rows_of, run
from arena.store.tables import (
    BotRow,
    LadderRow,
    LeagueRow,
    OwnersDayRow,
    PersonRow,
    PlayerRow,
    RankedMatchRow,
    RatingRow,
    SearchRow,
)
from arena.tables.dealing import deal_arranged
from arena.times import DAY_MS

RANKED_TURN_SECONDS = 30

# This is asked every second, and the ladders of past courses pile up.
_MAY_BE_OPEN = col(LadderRow.closed_at).is_(None) & (
    queries.IS_PUBLIC
    | col(LadderRow.series_id).is_not(None)
    | col(LadderRow.league_id).in_(select(LeagueRow.id).where(col(LeagueRow.finished_at).is_(None)))
)
_WAITING = (
    select(SearchRow.player_id, SearchRow.ladder_id, SearchRow.since, RatingRow)
    .join(PersonRow, col(PersonRow.player_id) == SearchRow.player_id)
    .outerjoin(RatingRow, OWN_RATING)
    .where(col(SearchRow.seen_at) >= bindparam("since"), col(PersonRow.suspended_at).is_(None))
)
_ANYBODY_WAITING = (
    select(SearchRow.player_id).where(col(SearchRow.seen_at) >= bindparam("since")).limit(1)
)
_END_SEARCHES = delete(SearchRow.__table__).where(
    col(SearchRow.ladder_id) == bindparam("key"), col(SearchRow.player_id).in_(bindparam("keys"))
)
_PLAYERS = PlayerRow.__table__.select().where(col(PlayerRow.id).in_(bindparam("keys")))
_SPENT = select(OwnersDayRow.lower_id, OwnersDayRow.higher_id).where(
    OwnersDayRow.day == bindparam("day"), col(OwnersDayRow.matches) >= bindparam("most")
)
_MET = select(OwnersDayRow.matches).where(
    OwnersDayRow.lower_id == bindparam("lower"),
    OwnersDayRow.higher_id == bindparam("higher"),
    OwnersDayRow.day == bindparam("day"),
)


class Proposal(Struct, frozen=True):
    ladder_key: int
    subject: locks.Subject
    """The ladder's."""
    lineup: Lineup

    @property
    def people(self) -> set[int]:
        return {each.key for each in self.lineup if each.rating.is_person}

    @property
    def submitted_bots(self) -> set[int]:
        return {each.key for each in self.lineup if each.owner is not None} - self.people


async def tables_for_people(arena: Arena, busy: Collection[int], rng: Random) -> list[Proposal]:
    """`busy` are the keys of players to leave out."""

    def read(session: Session) -> list[Proposal]:
        now, proposals = arena.clock.now_ms(), []
        for key, waiting in _people_waiting(session, now).items():
            ladder = session.get_one(LadderRow, key)
            people = [person for person in waiting if person.key not in busy]
            is_time = any(person.waited_ms >= matchmaking.BOT_AFTER_MS for person in people)
            bots = _free_bots(session, ladder, busy, now) if is_time else []
            variant, spent = get_variant(ladder.variant), _spent(arena, session, ladder, now)
            lineups = matchmaking.seat_people(variant, people, bots, spent, rng)
            proposals += [Proposal(key, queries.subject_of(ladder), lineup) for lineup in lineups]
        return proposals

    is_wanted = await arena.database.glance(_ANYBODY_WAITING, since=arena.clock.now_ms() - AWAY_MS)
    return await arena.database.read(read) if is_wanted else []


async def tables_for_bots(arena: Arena, busy: Collection[int], rng: Random) -> list[Proposal]:
    """At most one for each ladder whose turn has come at the operator's pace."""
    if not (pace := arena.settings.ladder_matches_per_minute):
        return []
    now, gap_ms = arena.clock.now_ms(), round(60_000 / pace)

    def read(session: Session) -> list[Proposal]:
        proposals = []
        for ladder in queries.current_ladders(
            session, _MAY_BE_OPEN, LadderRow.paired_at <= now - gap_ms
        ):
            group = class_of(arena, session, ladder)
            if is_open(ladder, group):
                bots = _free_bots(session, ladder, busy, now)
                if group is not None:
                    bots = [bot for bot in bots if _may_practise(session, group, bot, now)]
                    # The house does not play by itself while the class is away.
                    bots = bots if any(bot.owner is not None for bot in bots) else []
                variant, spent = get_variant(ladder.variant), _spent(arena, session, ladder, now)
                if lineup := matchmaking.pair_bots(variant, bots, spent, rng):
                    proposals.append(Proposal(ladder.id, queries.subject_of(ladder), lineup))
        return proposals

    def take_turn(session: Session, key: int) -> bool:
        ladder = queries.lock_ladder(session, key)
        if ladder.paired_at + gap_ms > now:
            return False
        # A turn taken a little late does not slow the pace, and idle time is not saved up.
        is_late = now >= ladder.paired_at + 2 * gap_ms
        ladder.paired_at = now if is_late else ladder.paired_at + gap_ms
        return True

    if not (due := await arena.database.read(read)):
        return []
    return await arena.database.write(
        lambda s: [p for p in due if take_turn(s, p.ladder_key)], about=()
    )


async def deal_proposal(arena: Arena, proposal: Proposal) -> str:
    """Returns the match's id. Raises `Refused` if the table is no longer possible."""

    def write(session: Session) -> StoredMatch:
        ladder, now = queries.lock_ladder(session, proposal.ladder_key), arena.clock.now_ms()
        group = class_of(arena, session, ladder)
        if not is_open(ladder, group):
            raise Refused("this ladder is closed")
        if group and not all(_may_practise(session, group, bot, now) for bot in proposal.lineup):
            raise Refused("a bot at the table has left the ladder")
        people = list(proposal.people)
        if people and run(session, _END_SEARCHES, key=ladder.id, keys=people).rowcount < len(
            people
        ):
            raise Refused("somebody at the table is no longer waiting")
        for key in proposal.submitted_bots:
            if not session.get_one(RatingRow, (key, ladder.id)).enrolled:
                raise Refused("a bot at the table has left the ladder")
        variant, spent = get_variant(ladder.variant), _spent(arena, session, ladder, now)
        if matchmaking.objection_to(variant, proposal.lineup, spent):
            raise Refused("that table could not be rated")
        return deal_ranked(arena, session, ladder, proposal.lineup)

    about = [proposal.subject, *_subjects(proposal.lineup)]
    return (await arena.database.write(write, about=about)).match.id


def deal_ranked(arena: Arena, session: Session, ladder: LadderRow, lineup: Lineup) -> StoredMatch:
    """Whether it will be rated is settled here, before anybody has seen a card."""
    variant, now = get_variant(ladder.variant), arena.clock.now_ms()
    locks.hold(session, queries.subject_of(ladder), *_subjects(lineup))
    keys = [each.key for each in lineup]
    players = {row.id: row for row in rows_of(session, PlayerRow, _PLAYERS, keys=keys)}
    rows = [players[key] for key in keys]
    for key in sorted({row.id for row in rows if row.kind == "bot"}):
        admit(session, key, variant, now)
    people = [row.id for row in rows if row.kind == "person"]
    for key, rating in queries.ratings_on(session, ladder, people).items():
        if not rating.enrolled:
            queries.rating_row(session, ladder, players[key]).enrolled = True
    objection = matchmaking.objection_to(variant, lineup, _spent(arena, session, ladder, now))
    if objection is None and not ladder.is_practice:
        for owners in sorted(matchmaking.rival_owners(variant, lineup)):
            _count_meeting(session, owners, now // DAY_MS)
    stored = deal_arranged(
        arena,
        session,
        variant,
        rows,
        kind="class" if ladder.is_practice else "ranked",
        person_turn_ms=RANKED_TURN_SECONDS * 1000,
        listed=not ladder.is_practice,
    )
    unseen = sum(1 << seat for seat, row in enumerate(rows) if row.kind == "person")
    ranked = {"match_id": stored.key, "ladder_id": ladder.id, "unrated": objection}
    add_rows(session, RankedMatchRow, [ranked | {"unseen_seats": unseen}])
    return stored


def _subjects(lineup: Lineup) -> list[locks.Subject]:
    """With bots' owners, whose meetings are counted across all ladders. House bots need no lock."""
    owned = [(each.key, each.owner) for each in lineup if each.owner is not None]
    return [locks.player(key) for pair in owned for key in pair]


def _people_waiting(session: Session, now: int) -> dict[int, list[Candidate]]:
    """By ladder."""
    waiting = defaultdict(list)
    for key, ladder_key, since, row in session.exec(_WAITING, params={"since": now - AWAY_MS}):
        rating = queries.rating_of(row) if row else first_rating(is_person=True)
        waiting[ladder_key].append(Candidate(key, key, rating, max(now - since, 0)))
    return waiting


def _free_bots(
    session: Session, ladder: LadderRow, busy: Collection[int], now: int
) -> list[Candidate]:
    """Enrolled bots that are well and within their caps, by what is stored: none is asked."""
    tables: dict[tuple[int, int | None], set[int]] = defaultdict(set)
    facing: dict[int, set[int]] = defaultdict(set)
    for match_key, player_key, ladder_key in queries.seats_in_play(session):
        tables[match_key, ladder_key].add(player_key)
    in_play = Counter(key for keys in tables.values() for key in keys)
    for (_, ladder_key), keys in tables.items():
        for key in keys if ladder_key == ladder.id else ():
            facing[key] |= keys
    candidates = []
    for row, player, bot in session.exec(
        select(RatingRow, PlayerRow, BotRow)
        .join(PlayerRow, col(PlayerRow.id) == RatingRow.player_id)
        .outerjoin(BotRow, col(BotRow.player_id) == RatingRow.player_id)
        .where(RatingRow.ladder_id == ladder.id, col(RatingRow.enrolled))
        .where(~col(RatingRow.is_person))
    ):
        if player.kind == "house" and (description := house.descriptions().get(player.name)):
            owner, version = None, description.version
        elif bot and player.id not in busy and _has_room(session, bot, ladder, in_play, now):
            owner, version = bot.owner_id, bot.version or ""
        else:
            continue
        rating = at_version(queries.rating_of(row), version or None, now)
        candidates.append(Candidate(player.id, owner, rating, facing=frozenset(facing[player.id])))
    return candidates


def _may_practise(session: Session, group: Class, candidate: Candidate, now: int) -> bool:
    """Half of a bot's day is left for what its owner and classmates ask for."""
    bot = session.get(BotRow, candidate.key)
    return bot is None or (
        bot.owner_id in group.accounts
        and 2 * dealt_today(bot, now) < bot.max_per_day
        and not matches_in_play(session, bot.player_id, kind="fixture")
    )


def _has_room(
    session: Session, bot: BotRow, ladder: LadderRow, in_play: Counter[int], now: int
) -> bool:
    return (
        status_of(session, bot) == "ready"
        and ladder.variant in variants_of(bot)
        and in_play[bot.player_id] < bot.max_at_once
        and dealt_today(bot, now) < bot.max_per_day
    )


def _spent(arena: Arena, session: Session, ladder: LadderRow, now: int) -> set[Owners]:
    if ladder.is_practice:
        return set()
    spent = run(session, _SPENT, day=now // DAY_MS, most=arena.settings.ladder_daily_limit)
    return {(lower, higher) for lower, higher in spent}


def _count_meeting(session: Session, owners: Owners, day: int) -> None:
    met = run(session, _MET, lower=owners[0], higher=owners[1], day=day).scalar() or 0
    put_rows(session, OwnersDayRow, [(*owners, day, met + 1)])
