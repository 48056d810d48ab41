"""Finished matches of people, stored by the path that real ones take."""

from random import Random

from arena.games import get_variant
from arena.matches.running import play_stored
from arena.referee.match import Entry, Match, new_id
from arena.store.entries import Append, append_entries
from arena.store.matches import Sitter, add_match
from arena.store.players import as_player, house_player
from arena.store.tables import PlayerRow
from tests.site.playing import act, choose


def enter(match, kind, seat):
    match.apply(Entry(match.next_number, kind, seat, 0))


def at_random(seed=0):
    def play(match):
        rng = Random(seed)
        while match.outcome is None:
            act(match, choose(match.state, rng))

    return play


def resigned_by(seat):
    return lambda match: enter(match, "resigned", seat)


def resigned_near_the_end(match):
    while max(match.state.score) < 12:
        act(match, match.state.view(match.state.to_act).cards[0])
    enter(match, "resigned", 1)


async def finish(arena, variant, seats, play, *, seed=0, listed=False):
    """`seats` are people and levels, and `play(match)` takes it to its end. Returns it, stored."""

    def write(session):
        rows = [
            house_player(session, who) if isinstance(who, str) else session.get(PlayerRow, who.key)
            for who in seats
        ]
        players = [as_player(row, None, 0) for row in rows]
        match = Match(new_id(), get_variant(variant), Random(seed).randbytes(32), players)
        sitters = [Sitter(row.id, kind=row.kind) for row in rows]
        now = arena.clock.now_ms()
        stored = add_match(session, match, sitters, now=now, bot_turn_ms=2000, listed=listed)
        play(match)
        append_entries(session, [Append(stored.key, 1, entry) for entry in match.entries])
        return stored

    stored = await arena.database.write(write)
    assert await play_stored(arena, stored, [])
    return stored


async def win(arena, person, rival="easy", variant="truco-2p-15", **options):
    return await finish(arena, variant, [person, rival], resigned_by(1), **options)


async def lose(arena, person, rival="easy", variant="truco-2p-15", **options):
    return await finish(arena, variant, [person, rival], resigned_by(0), **options)


async def beat(arena, person, rival):
    """A win that counts for a rank, against a person too."""
    return await finish(arena, "truco-2p-15", [person, rival], resigned_near_the_end)
