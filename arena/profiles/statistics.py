"""Adding a finished match to the totals of those who played it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlmodel import Session

from arena.ladders.results import is_void
from arena.matches.given_wins import givers
from arena.profiles.achievements import award
from arena.profiles.figures import BEST, figures_by_seat, figures_of, has_won
from arena.profiles.queries import ALL, OTHER_BOTS, PEOPLE, Career, careers_to_add_to
from arena.store import locks
from arena.store.matches import StoredMatch
from arena.store.plain import add_rows, put_rows
from arena.store.tables import CareerMatchRow
from arena.store.tables.base import Row


def count_statistics(session: Session, matches: Sequence[StoredMatch], now: int) -> None:
    for stored in matches:
        if not is_void(session, stored):
            _count(session, stored, now)


def _count(session: Session, stored: StoredMatch, now: int) -> None:
    """A match without people costs no query. Whoever was deleted is not counted."""
    if not (keys := set(counted_players(stored))):
        return
    locks.hold(session, *map(locks.player, keys))
    changed: dict[type[Row], list[tuple[object, ...]]] = defaultdict(list)
    people = [seat for seat, sitter in enumerate(stored.sitters) if sitter.kind == "person"]
    noted, figures = [], figures_by_seat(stored.match, people)
    for career in careers_to_add_to(session, keys):
        before = set(career.rows())
        add_to_career(career, stored, now, figures)
        for table, row in career.rows():
            if (table, row) not in before:
                changed[table].append(row)
        number = career.tally().played
        noted.append({"match_id": stored.key, "player_id": career.player_key, "number": number})
    add_rows(session, CareerMatchRow, noted)
    for table, rows in changed.items():
        put_rows(session, table, rows)


def counted_players(stored: StoredMatch) -> Iterator[int]:
    """People, and the bots of any side that had no person in it."""
    match, sitters = stored.match, stored.sitters
    people = [seat for seat, sitter in enumerate(sitters) if sitter.kind == "person"]
    if not people or match.outcome is None or match.outcome.ended == "cancelled":
        return
    yield from (sitters[seat].player_key for seat in people)
    theirs = {match.variant.side_of(seat) for seat in people}
    for seat, sitter in enumerate(sitters):
        if match.variant.side_of(seat) not in theirs:
            yield sitter.player_key


def add_to_career(
    career: Career, stored: StoredMatch, finished_at: int, figures: Mapping[int, Counter[str]] = {}
) -> None:
    """`figures`, by seat, spares playing the match through again."""
    match, variant = stored.match, stored.match.variant
    seats = [s for s, sitter in enumerate(stored.sitters) if sitter.player_key == career.player_key]
    if stored.sitters[seats[0]].kind != "person":
        people = [seat for seat, player in enumerate(match.players) if player.kind == "person"]
        opposing = [s for s in seats if variant.side_of(s) not in map(variant.side_of, people)]
        won = any(has_won(match, seat) for seat in opposing)
        _add_result(career, variant.game, PEOPLE, finished_at, won=won, earned=False)
        return
    seat = seats[0]
    won, rivals = has_won(match, seat), _rivals_of(stored, seat)
    _add_result(career, variant.game, rivals, finished_at, won=won, earned=not givers(stored))
    for name, value in (figures[seat] if figures else figures_of(match, seat)).items():
        row = career.figures[variant.game, name] = career.figure(variant.game, name)
        row.value = max(row.value, value) if name.startswith(BEST) else row.value + value
    award(career, stored.key)


def _rivals_of(stored: StoredMatch, seat: int) -> str:
    side_of = stored.match.variant.side_of
    rivals = [
        (stored.sitters[other].kind, player.id)
        for other, player in enumerate(stored.match.players)
        if side_of(other) != side_of(seat)
    ]
    if any(kind == "person" for kind, _ in rivals):
        return PEOPLE
    kind, public_id = rivals[0]
    is_one_level = kind == "house" and len(set(rivals)) == 1
    return public_id if is_one_level else OTHER_BOTS


def _add_result(
    career: Career, game: str, against: str, finished_at: int, *, won: bool, earned: bool
) -> None:
    for scope in ((game, against), (game, ALL), (ALL, against), (ALL, ALL)):
        row = career.tallies[scope] = career.tally(*scope)
        row.played += 1
        row.streak = row.streak + 1 if won else 0
        if won:
            row.won += 1
            row.earned += earned
            row.won_at = finished_at
            row.best_streak = max(row.best_streak, row.streak)
