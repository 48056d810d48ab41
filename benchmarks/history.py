"""A store with a long history, laid out to be as hard on its pages as a real one could be.

In order: a few old matches that later lists must dig for; the bulk, in which one ladder, one
league, one bot and one person each own a large share; an unlisted league, which buries all that is
listed; and matches in play. Among the old ones is a series of events, each a Swiss stage and a
knockout. A sample is played and finished by the server's own code, and repeated.
"""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import cycle, islice
from random import Random
from typing import Any

from history_repeating import Stretch
from sqlmodel import Session, col, select

from arena.accounts.signing_up import add_account
from arena.competition.terms import Entrant, Terms, terms_from
from arena.core.context import Arena
from arena.core.person import person_of
from arena.games import get_variant
from arena.ladders.entry import prepare_ladders
from arena.ladders.queries import find_ladder
from arena.leagues.entrants import bot_requests, entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures.due import take_match
from arena.leagues.fixtures.queries import fixture_sides
from arena.leagues.queries import lineup_of
from arena.leagues.setup import create_league, start_league
from arena.matches.hosting import seated
from arena.matches.running import finish
from arena.referee.match import Entry, Match, new_id
from arena.referee.ports import SystemClock
from arena.series.events import add_event
from arena.series.setup import NewSeries, create_series
from arena.server.opening import open_arena
from arena.settings import Store
from arena.store.entries import Append, append_entries
from arena.store.matches import Sitter, StoredMatch, add_match
from arena.store.players import house_player
from arena.store.tables import (
    BotRow,
    FixtureRow,
    LeagueRow,
    PlayerRow,
    RankedMatchRow,
    TableRow,
)
from arena.times import moment

TRUCO, TUTE, RARE_VARIANT = "truco-2p-15", "tute-2p-3", "truco-4p-30"
BUSY_BOT, BUSY_PERSON, OLD_PERSON = "bot-0", "Person 0", "Person 1"
OLD_LEAGUE, BIG_LEAGUE = "old", "big"
SERIES, EVENT = "season", "event-1"
SAMPLE = 1000

_PEOPLE, _BOTS, _IN_PLAY = 60, 16, 4
_MATCH_MS = 60_000
# Matches last about as long as those between good players.
_WEIGHTS = {"mazo": 0.02, "falta-envido": 0.02, "real-envido": 0.1, "retruco": 0.3, "envido": 0.4}

Dealer = Callable[[Session], StoredMatch]


async def make_history(store: Store, matches: int, sample: int = SAMPLE) -> None:
    """`matches` is a multiple of `sample`. The old ones and those in play come on top."""
    clock = _Clock(round(time.time() * 1000) - (matches + 2 * sample) * _MATCH_MS)
    async with open_arena(store, clock) as arena:
        await _History(arena, clock).make(sample, matches // sample - 1)


class _Clock(SystemClock):
    def __init__(self, at_ms: int) -> None:
        self.at_ms = at_ms

    def now_ms(self) -> int:
        return self.at_ms


class _History:
    def __init__(self, arena: Arena, clock: _Clock) -> None:
        self._arena, self._clock, self._rng = arena, clock, Random(1)
        self._is_busy_persons = cycle([True, False, False])

    async def make(self, sample: int, copies: int) -> None:
        await prepare_ladders(self._arena)
        await self._arena.database.write(self._add_players)
        old_league = await self._league("Old", 4, "public")
        big_league = await self._league("Big", 12, "public")
        hidden_league = await self._league("Hidden", 3, "unlisted")
        await self._play([self._old_table], 1, to_end=False)
        await self._play([old_league, self._old_table], sample // 20)
        await self._series(events=1 + sample // 200, field=4 + sample // 35)
        bulk = [self._ranked] * 7 + [big_league] * 5 + [self._table] * 3
        await self._repeated(bulk, sample - sample // 4, copies)
        await self._repeated([hidden_league], sample // 4, copies)
        await self._play([self._ranked, big_league], _IN_PLAY, to_end=False)

    async def _repeated(self, dealers: Sequence[Dealer], matches: int, copies: int) -> None:
        write, lasted_ms = self._arena.database.write, matches * _MATCH_MS
        stretch = await write(lambda session: Stretch(session.connection()))
        await self._play(dealers, matches)
        await write(lambda session: stretch.repeat(session.connection(), copies, lasted_ms))
        self._clock.at_ms += copies * lasted_ms

    async def _play(self, dealers: Sequence[Dealer], matches: int, to_end: bool = True) -> None:
        def play(session: Session) -> None:
            for deal in islice(cycle(dealers), matches):
                stored = deal(session)
                match = stored.match
                while match.outcome is None and (to_end or len(match.entries) < 2):
                    match.apply(self._move(match))
                append_entries(session, [Append(stored.key, 1, entry) for entry in match.entries])
                self._clock.at_ms += _MATCH_MS
                if to_end:
                    finish(self._arena, session, stored, self._clock.at_ms)

        await self._arena.database.write(play, patient=True)

    def _move(self, match: Match) -> Entry:
        state, rng = match.state, self._rng
        head = (match.next_number, "action", state.to_act, self._clock.at_ms)
        if rng.random() < 0.003:
            return Entry(*head, state.default_action(), 2000, "late", "no answer in 2 s")
        legal = state.legal_actions()
        [action] = rng.choices(legal, [_WEIGHTS.get(each, 1) for each in legal])
        return Entry(*head, action, rng.randrange(300))

    def _add_players(self, session: Session) -> None:
        now = self._clock.at_ms
        accounts = [
            add_account(session, None, f"Person {number}", "!", "organiser", now)
            for number in range(_PEOPLE)
        ]
        self._organiser = person_of(*accounts[0])
        self._owners = [person_of(*rows) for rows in accounts[:_BOTS]]
        self._people = [player for player, _ in accounts]
        self._bots = [
            PlayerRow(public_id=new_id(), kind="bot", name=f"bot-{number}")
            for number in range(_BOTS)
        ]
        session.add_all(self._bots)
        session.flush()
        session.add_all(
            BotRow(
                player_id=bot.id,
                owner_id=owner.id,
                name_key=bot.name,
                secret="",
                version="1",
                variants="truco tute",
                passed=True,
                max_at_once=100,
                max_per_day=1000,
                created_at=now,
            )
            for bot, owner in zip(self._bots, self._people, strict=False)
        )

    async def _league(self, name: str, bots: int, visibility: Any) -> Dealer:
        entrants = tuple(Entrant(bot.name, bot=bot.name) for bot in self._bots[:bots])
        length = 1_000_000 // (bots * bots)
        terms = Terms(name, TRUCO, 1, length, entrants=entrants, visibility=visibility)
        slug = await create_league(self._arena, self._organiser, terms)
        for owner in self._owners:
            for request in await bot_requests.list_requests(self._arena, owner):
                await bot_requests.agree(self._arena, owner, request.id)
        await start_league(self._arena, self._organiser, slug)
        of_league = select(FixtureRow.id).join(LeagueRow).where(LeagueRow.slug == slug)
        return self._dealer(
            terms, await self._arena.database.read(lambda s: s.exec(of_league).all())
        )

    async def _series(self, events: int, field: int) -> None:
        arena, organiser = self._arena, self._organiser
        await create_series(arena, organiser, NewSeries(SERIES))
        stages = [{"format": "swiss", "rounds": 2 + field // 16, "advance": max(field // 2, 4)}]
        stages.append({"format": "double-knockout"})
        schedule = {"timezone": "UTC", "first_round": moment(self._clock.at_ms) + timedelta(days=1)}
        shared = {"variant": TRUCO, "players": "people", "matches_per_fixture": 1, "stages": stages}
        for event in range(1, events + 1):
            terms = terms_from(
                shared | {"name": f"Event {event}", "schedule": schedule | {"every": "1 day"}}
            )
            slug = await create_league(arena, organiser, terms)
            await add_event(arena, organiser, SERIES, slug)
            guests = [entries.Entry((Member("guest", f"Guest {n}"),)) for n in range(field)]
            await entries.add_entries(arena, organiser, slug, guests)
            await start_league(arena, organiser, slug)
            unplayed = select(FixtureRow.id).join(LeagueRow)
            unplayed = unplayed.where(LeagueRow.slug == slug, ~col(FixtureRow.done))
            while keys := await arena.database.read(lambda s, q=unplayed: s.exec(q).all()):
                await self._play([self._dealer(terms, keys)], len(keys))

    def _dealer(self, terms: Terms, fixture_keys: Sequence[int]) -> Dealer:
        keys = cycle(fixture_keys)

        def deal(session: Session) -> StoredMatch:
            fixture = session.get_one(FixtureRow, next(keys))
            sides = [lineup_of(session, s.entrant_id) for s in fixture_sides(session, fixture)]
            match = take_match(fixture, terms, sides)
            keys_by_seat, rows = zip(*match.seats, strict=True)
            return self._deal(session, TRUCO, rows, keys_by_seat, kind="fixture", **match.columns)

        return deal

    def _ranked(self, session: Session) -> StoredMatch:
        rng = self._rng
        rows = rng.sample(self._bots[1:] * 4 + self._people[2:], 2)
        if rows[0] is rows[1] or rng.random() < 0.5:
            rows[0] = self._bots[0]
        variant = TUTE if rng.random() < 0.1 else TRUCO
        stored = self._deal(session, variant, rows, kind="ranked")
        session.add(RankedMatchRow(match_id=stored.key, ladder_id=find_ladder(session, variant).id))
        return stored

    def _table(self, session: Session) -> StoredMatch:
        if next(self._is_busy_persons):
            rows = [self._people[0], house_player(session, "easy")]
            return self._at_table(session, TRUCO, rows, listed=False)
        return self._at_table(session, TRUCO, self._rng.sample(self._people[2:], 2), listed=True)

    def _old_table(self, session: Session) -> StoredMatch:
        rows = [self._people[1], self._bots[0], self._people[0], self._bots[0]]
        return self._at_table(session, RARE_VARIANT, rows, listed=True)

    def _at_table(
        self, session: Session, variant: str, rows: Sequence[PlayerRow], listed: bool
    ) -> StoredMatch:
        now = self._clock.at_ms
        table = TableRow(
            public_id=new_id(),
            kind="room",
            host_id=rows[0].id,
            variant=variant,
            level="easy",
            listed=listed,
            gathering=False,
            created_at=now,
            active_at=now,
            closed_at=now,
        )
        session.add(table)
        session.flush()
        return self._deal(session, variant, rows, kind="table", listed=listed, table_id=table.id)

    def _deal(
        self,
        session: Session,
        variant: str,
        rows: Sequence[PlayerRow],
        entrants: Sequence[int] = (),
        **columns: Any,
    ) -> StoredMatch:
        players, sitters = seated(session, rows)
        if entrants:
            sitters = [Sitter(r.id, key, r.kind) for r, key in zip(rows, entrants, strict=True)]
        match = Match(new_id(), get_variant(variant), self._rng.randbytes(32), players)
        now = self._clock.at_ms
        return add_match(session, match, sitters, now=now, **{"bot_turn_ms": 2000} | columns)
