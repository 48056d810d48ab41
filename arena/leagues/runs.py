"""Playing a league of bots to its end, or on from where it stopped."""

import asyncio
import contextlib
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence

from sqlmodel import Session

from arena.competition.stages.sizes import sizes
from arena.competition.stages.state import Seed
from arena.competition.term_changes import changed_terms
from arena.competition.terms import Terms
from arena.core.changes import match_end_topic, wait_for_change
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.grouping import Grouped
from arena.errors import ArenaError, StorageError
from arena.games import get_variant
from arena.leagues import queries
from arena.leagues.fixtures import due
from arena.leagues.fixtures.due import OpenFixture
from arena.leagues.fixtures.queries import locked_fixtures
from arena.leagues.stages.browsing import expected_matches
from arena.leagues.stages.progress import begin_stages, draw_aside
from arena.matches.hosting import add_hosted_match
from arena.matches.running import play_stored, store_results
from arena.matches.setting_aside import CRASH_RETRY_SECONDS, set_match_aside
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id, new_luck
from arena.referee.ports import Bot, BotSeat
from arena.seats.awaited import AwaitedBot
from arena.store import locks
from arena.store.matches import (
    NewMatch,
    Sitter,
    StoredMatch,
    Unplayable,
    add_matches,
    claim_match,
    load_match,
    queue_matches,
    with_luck,
)
from arena.store.players import as_player
from arena.store.tables import FixtureRow, LeagueRow, MatchRow

# A full batch for each of two bots. With more, matches fall out of the processor's caches.
DEFAULT_AT_ONCE = 768

_STORE_RETRY_SECONDS = 1.0
_LOOK_AGAIN_SECONDS = 10.0
# Deals share commits, and so do results. Few enough at a time that no other write waits long.
_MOST_IN_A_COMMIT = 64
_JUDGED_AT_A_TIME = 8
_GAP_SECONDS = 0.8

_log = logging.getLogger(__name__)

OnMatch = Callable[[Match], None]
_Deal = tuple[int, Mapping[int, str | None]]
"""A fixture's key, and its bots' versions by entrant, in the order of its sides."""


async def terms_begun_with(arena: Arena, slug: str) -> Terms | None:
    def read(session: Session) -> Terms | None:
        league = queries.find_league(session, slug)
        return None if league is None else queries.terms_of(league)

    return await arena.database.read(read)


async def league_progress(arena: Arena, terms: Terms) -> tuple[int, int]:
    """How many matches are finished, and how many there are in all. Refuses changed terms.

    The two are equal only once the league is over. Until then the second may be an estimate.
    """

    def read(session: Session) -> tuple[int, int]:
        if (league := _stored_league(session, terms)) is None:
            return 0, sum(stage.matches for stage in sizes(terms, len(terms.entrants)))
        return league.matches_finished, expected_matches(session, league)

    return await arena.database.read(read)


async def run_league(
    arena: Arena,
    terms: Terms,
    bots: Mapping[str, Bot],
    *,
    at_once: int = DEFAULT_AT_ONCE,
    on_match: OnMatch | None = None,
    on_outage: Callable[[StorageError], None] | None = None,
    on_workers: bool = False,
    forfeit: bool = False,
) -> dict[str, str]:
    """Play what is left of the league, waiting out any outage of the store.

    `bots` is by entrant name; `on_match` sees each result. With `on_workers`, matches are dealt
    here and played by whoever runs `arena.queue`.

    Returns the entrants that are down, each with the cause. Their matches are left for another
    run, unless they are to `forfeit` them, which only a run without workers can see to.
    """

    def begin(session: Session) -> int:
        if (league := _stored_league(session, terms)) is None:
            league = queries.add_league(session, terms, now := arena.clock.now_ms())
            entrants = sorted(queries.entrants_in(session, league), key=lambda row: row.position)
            begin_stages(session, league, [Seed(e.public_id, e.name) for e in entrants], {}, now)
        return league.id

    async def play_what_is_drawn(league_key: int) -> _LeagueRun:
        await draw_aside(arena, league_key)
        kind = _RunOnWorkers if on_workers else _LeagueRun
        run = await arena.database.read(
            lambda s: kind(arena, s, league_key, bots, on_match, forfeit)
        )
        try:
            async with asyncio.TaskGroup() as lanes:
                for _ in range(min(at_once, run.remaining)):
                    lanes.create_task(run.lane())
        except* (ArenaError, StorageError) as failures:
            raise failures.exceptions[0] from None
        return run

    async def play() -> dict[str, str]:
        with arena.database.exclusive(f"league-{terms.slug}") as is_alone:
            if not is_alone:
                raise Refused(f"league {terms.name!r} is being played by another process")
            key = await arena.database.write(begin, patient=True)
            while True:
                run = await play_what_is_drawn(key)
                league = await arena.database.read(lambda s: s.get_one(LeagueRow, key))
                # Results lead to more matches, and a bot that was down may have come back.
                if league.finished_at is not None or league.matches_finished == run.finished_before:
                    return run.down

    while True:
        try:
            return await play()
        except StorageError as error:
            if on_outage is not None:
                on_outage(error)
            await arena.clock.sleep(_STORE_RETRY_SECONDS)


def _stored_league(session: Session, terms: Terms) -> LeagueRow | None:
    league = queries.find_league(session, terms.slug)
    if league is not None and league.organiser_id is not None:
        raise Refused(f"league {league.name!r} belongs to the site: give this league another name")
    if league is not None and (changes := changed_terms(queries.terms_of(league), terms)):
        raise Refused(
            f"league {league.name!r} began with other terms ({'; '.join(changes)}): "
            "put them back to resume it, or give this league another name"
        )
    return league


class _LeagueRun:
    """Plays the matches that are sure to be needed when it begins."""

    def __init__(
        self,
        arena: Arena,
        session: Session,
        league_key: int,
        bots: Mapping[str, Bot],
        on_match: OnMatch | None,
        forfeit: bool,
    ) -> None:
        self._arena = arena
        self._league_key = league_key
        league = session.get_one(LeagueRow, league_key)
        self._terms = queries.terms_of(league).in_stage(league.stage)
        self.finished_before = league.matches_finished
        self._on_match = on_match
        self._forfeit = forfeit
        self._sides = queries.lineups_in(session, league_key)
        self._down: dict[int, str] = {}
        self._bots = {key: bots[side.entrant.name] for key, side in self._sides.items()}
        self._seats = {
            key: BotSeat(bot if forfeit else AwaitedBot(bot), self._terms.turn_seconds)
            for key, bot in self._bots.items()
        }
        self._interrupted = deque(queries.unfinished_match_keys(session, league_key))
        self._in_play: Counter[int] = Counter()
        self._crashes: Counter[int] = Counter()
        self._deals = Grouped(self._deal, most=_MOST_IN_A_COMMIT, gap_seconds=_GAP_SECONDS)
        self._results = Grouped(self._finish, most=_MOST_IN_A_COMMIT, gap_seconds=_GAP_SECONDS)
        fixtures = due.open_fixtures(session, league_key)
        self.remaining = len(self._interrupted) + sum(fixture.to_deal for fixture in fixtures)
        self._pairings: dict[frozenset[int], deque[OpenFixture]] = {}
        for fixture in fixtures:
            self._pairings.setdefault(frozenset(fixture.entrant_keys), deque()).append(fixture)

    @property
    def down(self) -> dict[str, str]:
        return {self._sides[key].entrant.name: self._down[key] for key in sorted(self._down)}

    async def lane(self) -> None:
        """Play one match after another until none is left to begin."""
        with self._deals.member(), self._results.member():
            while self._interrupted:
                await self._resume(self._interrupted.popleft())
            while self._pairings:
                await self._begin(self._take_fixture())

    async def _begin(self, fixture: OpenFixture) -> None:
        with self._counted(fixture.entrant_keys):
            versions = await asyncio.gather(*map(self._wake, fixture.entrant_keys))
            if self._waits_for_any(fixture.entrant_keys):
                # All of it at once: a pairing may have a million matches.
                self._pairings.pop(frozenset(fixture.entrant_keys), None)
                return
            deal = fixture.key, dict(zip(fixture.entrant_keys, versions, strict=True))
            if (stored := await self._deals.submit(deal)) is not None:
                await self._play(stored)

    def _take_fixture(self) -> OpenFixture:
        # The least busy entrants go first, so a slow bot cannot fill every lane with its matches.
        busy = self._in_play.__getitem__
        # A large league has thousands of pairings, and any that is no busier than the mean will do.
        mean = self._in_play.total() / len(self._sides)
        idle = (entrants for entrants in self._pairings if max(map(busy, entrants)) <= mean)
        pairing = next(idle, None) or min(self._pairings, key=lambda keys: max(map(busy, keys)))
        # Putting it back last lets equals take turns, so the table fills evenly.
        fixtures = self._pairings.pop(pairing)
        fixture = fixtures[0]
        fixture.to_deal -= 1
        if fixture.to_deal == 0:
            fixtures.popleft()
        if fixtures:
            self._pairings[pairing] = fixtures
        return fixture

    @contextlib.contextmanager
    def _counted(self, entrant_keys: Sequence[int]) -> Iterator[None]:
        self._in_play.update(entrant_keys)
        try:
            yield
        finally:
            self._in_play.subtract(entrant_keys)

    async def _wake(self, entrant_key: int) -> str | None:
        """The bot's version. One that is not there is noted as down, unless it is to forfeit."""
        if entrant_key in self._down:
            return None
        try:
            description = await self._bots[entrant_key].wake()
        except ArenaError as error:
            if not self._forfeit:
                self._down[entrant_key] = str(error)
            return None
        if description.max_batch == 1:
            self._arena.appender.serve_single_turns()
        return description.version or None

    def _waits_for_any(self, entrant_keys: Sequence[int]) -> bool:
        return any(key in self._down for key in entrant_keys)

    def _note_end(self, match: Match) -> None:
        if self._on_match is not None:
            self._on_match(match)

    async def _note_stop(self, stored: StoredMatch) -> None:
        """The match is left unfinished, so find out whom it waits for."""
        await asyncio.gather(*map(self._wake, set(_entrant_keys(stored))))

    async def _resume(self, match_key: int) -> None:
        now = self._arena.clock.now_ms()
        try:
            stored = await self._arena.database.write(
                lambda session: claim_match(session, match_key, now, queued=False), about=()
            )
        except Unplayable as error:
            await set_match_aside(self._arena, match_key, error)
            return
        if stored is not None:
            entrant_keys = list(set(_entrant_keys(stored)))
            with self._counted(entrant_keys):
                await asyncio.gather(*map(self._wake, entrant_keys))
                if not self._waits_for_any(entrant_keys):
                    await self._play(stored)

    async def _deal(self, deals: Sequence[_Deal]) -> list[StoredMatch | None]:
        # Shuffled beforehand, since every other write waits for the transaction.
        variant = get_variant(self._terms.variant)
        unseated = [Match(new_id(), variant, new_seed(), ()) for _ in deals]

        def write(session: Session) -> list[StoredMatch | None]:
            league, now = session.get_one(LeagueRow, self._league_key), self._arena.clock.now_ms()
            rows = locked_fixtures(session, (key for key, _ in deals))
            matches = [
                self._seat(match, rows[key], versions)
                if due.is_due(league, rows[key], now)
                else None
                for match, (key, versions) in zip(unseated, deals, strict=True)
            ]
            added = iter(self._add(session, list(filter(None, matches))))
            return [None if match is None else next(added) for match in matches]

        return await self._arena.database.write(write, about=[locks.league(self._league_key)])

    def _seat(
        self, match: Match, fixture: FixtureRow, versions: Mapping[int, str | None]
    ) -> NewMatch:
        next_match = due.take_match(fixture, self._terms, [self._sides[key] for key in versions])
        match.players = tuple(
            as_player(row, versions[key], new_luck()) for key, row in next_match.seats
        )
        sitters = [Sitter(row.id, key) for key, row in next_match.seats]
        return NewMatch(match, sitters, next_match.columns)

    def _add(self, session: Session, matches: Sequence[NewMatch]) -> list[StoredMatch]:
        return add_matches(session, matches, self._arena.clock.now_ms())

    async def _play(self, stored: StoredMatch) -> None:
        seats = [self._seats[key] for key in _entrant_keys(stored)]
        # After a crash it is finished by itself, since one bad result fails its whole group.
        finishing = None if stored.key in self._crashes else self._results.submit
        try:
            finished = await play_stored(self._arena, stored, seats, finishing)
        except StorageError:
            raise
        except Exception as error:
            await self._recover(stored.key, error)
        else:
            if finished:
                self._note_end(stored.match)
            elif stored.match.outcome is None:
                await self._note_stop(stored)

    async def _finish(self, matches: Sequence[StoredMatch]) -> list[bool]:
        # Luck would be half of the transaction, and every match's next move waits behind that.
        # In a thread, NumPy would trade the interpreter with the loop at each of its steps.
        judged: list[StoredMatch] = []
        for start in range(0, len(matches), _JUDGED_AT_A_TIME):
            judged += with_luck(matches[start : start + _JUDGED_AT_A_TIME])
            await asyncio.sleep(0)
        return await store_results(self._arena, judged)

    async def _recover(self, match_key: int, error: Exception) -> None:
        if (crashes := self._crashes[match_key]) == len(CRASH_RETRY_SECONDS):
            await set_match_aside(self._arena, match_key, error)
            return
        self._crashes[match_key] += 1
        pause = CRASH_RETRY_SECONDS[crashes]
        _log.exception("match %s stopped, and resumes in %g s", match_key, pause)
        await self._arena.clock.sleep(pause)
        await self._resume(match_key)


class _RunOnWorkers(_LeagueRun):
    def _add(self, session: Session, matches: Sequence[NewMatch]) -> list[StoredMatch]:
        return [
            add_hosted_match(self._arena, session, new.match, new.sitters, **new.columns)
            for new in matches
        ]

    async def _resume(self, match_key: int) -> None:
        def enqueue(session: Session) -> None:
            if queue_matches(session, [match_key]):
                self._arena.queue.enqueue(session, match_key, urgent=False)

        await self._arena.database.write_rows(enqueue)
        await self._await_end(match_key)

    async def _play(self, stored: StoredMatch) -> None:
        await self._await_end(stored.key)

    async def _await_end(self, match_key: int) -> None:
        def read(session: Session) -> StoredMatch | None:
            row = session.get_one(MatchRow, match_key)
            return None if row.queued and row.finished_at is None else load_match(session, row)

        with (
            self._arena.changes.listening(match_end_topic(match_key)) as ended,
            contextlib.suppress(Unplayable),
        ):
            while (stored := await self._arena.database.read(read)) is None:
                await wait_for_change(ended, _LOOK_AGAIN_SECONDS)
            if stored.finished_at is None:
                await self._note_stop(stored)
            else:
                self._note_end(stored.match)


def _entrant_keys(stored: StoredMatch) -> list[int]:
    return [sitter.entrant_key for sitter in stored.sitters if sitter.entrant_key is not None]
