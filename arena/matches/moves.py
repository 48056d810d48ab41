"""A person's part in a match. Whichever process receives it checks it and appends it."""

import contextlib
from collections.abc import AsyncIterator, Callable

from limits import parse
from sqlmodel import Session

from arena.core.context import Arena
from arena.core.errors import Forbidden, Refused
from arena.core.hooks import Attend
from arena.core.person import OPERATOR, Person
from arena.errors import ArenaError
from arena.games import normal_action
from arena.matches.browsing import match_row
from arena.matches.moments import Playthrough
from arena.referee.match import Entry, EntryKind, Match
from arena.store.entries import Append
from arena.store.matches import StoredMatch, Unplayable, load_match, queue_matches

_ENTRIES_PER_PERSON = parse("100/5 seconds")
_MAX_RACES = 10

# Returns the entry to append, or None if what was asked for is already so.
Compose = Callable[[StoredMatch], Entry | None]


async def make_move(arena: Arena, person: Person, match_id: str, after: int, action: str) -> None:
    """Play `action` in the position that `after` entries led to. Sent twice, it plays once."""
    action = normal_action(action)

    def compose(stored: StoredMatch) -> Entry | None:
        match, seat = stored.match, seat_of(stored, person)
        if not 0 <= after <= len(match.entries):
            raise Refused("the table has moved on: look at it again")
        since = next((entry for entry in match.entries[after:] if entry.kind == "action"), None)
        if since is not None and since.seat == seat:
            if since.fault is not None:
                raise Refused("too late: your time ran out, and a move was made for you")
            if since.action == action:
                return None
            raise Refused("your move for that turn has already been made")
        _require_in_play(match)
        if since is not None or match.state.to_act != seat:
            raise Refused("it is not your turn")
        if seat in match.taken_over:
            raise Refused("the computer is playing your seat: take it back first")
        if refusal := match.state.refusal(action):
            raise Refused(refusal)
        return Entry(match.next_number, "action", seat, arena.clock.now_ms(), action)

    await _append_for(arena, person, match_id, compose)


async def resign(arena: Arena, person: Person, match_id: str) -> None:
    """Lose the match, unless the computer takes the seat over so that other people can play on."""

    def compose(stored: StoredMatch) -> Entry | None:
        match, seat = stored.match, seat_of(stored, person)
        if match.outcome is not None:
            return None
        people = {s for s, player in enumerate(match.players) if player.kind == "person"}
        plays_on = stored.stand_in is not None and people - match.taken_over - {seat}
        if plays_on and seat in match.taken_over:
            return None
        kind: EntryKind = "takeover" if plays_on else "resigned"
        return Entry(match.next_number, kind, seat, arena.clock.now_ms())

    await _append_for(arena, person, match_id, compose, arena.hooks.before_resigning)


async def come_back(arena: Arena, person: Person, match_id: str) -> None:
    """Take one's seat back from the computer."""

    def compose(stored: StoredMatch) -> Entry | None:
        match, seat = stored.match, seat_of(stored, person)
        _require_in_play(match)
        if seat not in match.taken_over:
            return None
        return Entry(match.next_number, "return", seat, arena.clock.now_ms())

    await _append_for(arena, person, match_id, compose)


async def append_composed(
    arena: Arena, match_id: str, compose: Compose, asker: Person = OPERATOR
) -> None:
    """If another entry gets in first, the request is judged afresh against that."""
    for _ in range(_MAX_RACES):
        stored = await load_for(arena, match_id, asker)
        entry = compose(stored)
        if entry is None or await _append(arena, stored, entry):
            return
    raise Refused("the table has moved on: look at it again")


async def load_for(arena: Arena, match_id: str, asker: Person | None) -> StoredMatch:
    async with unparking_the_damaged(arena):
        return await arena.database.read(
            lambda s: load_match(s, match_row(arena, s, match_id, asker))
        )


@contextlib.asynccontextmanager
async def unparking_the_damaged(arena: Arena) -> AsyncIterator[None]:
    try:
        yield
    except Unplayable as error:
        key = error.match_key

        def unpark(session: Session) -> None:
            """Its runner will set it aside."""
            if queue_matches(session, [key]):
                arena.queue.enqueue(session, key, urgent=True)

        await arena.database.write_rows(unpark)
        raise


def seat_in(stored: StoredMatch, person: Person | None) -> int | None:
    keys = [sitter.player_key for sitter in stored.sitters]
    return keys.index(person.key) if person is not None and person.key in keys else None


async def _append_for(
    arena: Arena,
    person: Person,
    match_id: str,
    compose: Compose,
    first: Attend | None = None,
) -> None:
    arena.rates.spend(_ENTRIES_PER_PERSON, "move", person.key)
    log = arena.followed.find(match_id) or arena.followed.follow(
        await load_for(arena, match_id, person)
    )
    await (first or arena.hooks.before_showing_cards)(log.stored, seat_in(log.stored, person))
    await log.heed_notices()
    entry = _compose_from(log.derived(Playthrough), compose)
    if entry is None or not await _append(arena, log.stored, entry):
        await append_composed(arena, match_id, compose, person)


def _compose_from(followed: Playthrough, compose: Compose) -> Entry | None:
    """None for anything but a plain yes: a refusal is only ever given from the store itself."""
    try:
        followed.catch_up()
        return compose(followed.stored)
    except (ArenaError, ValueError):
        return None


async def _append(arena: Arena, stored: StoredMatch, entry: Entry) -> bool:
    return await arena.appender.append(Append(stored.key, None, entry))


def seat_of(stored: StoredMatch, person: Person) -> int:
    seat = seat_in(stored, person)
    if seat is None:
        raise Forbidden("you have no seat in this match")
    return seat


def _require_in_play(match: Match) -> None:
    if match.outcome is not None:
        raise Refused("the match is over")
