"""Rating a match as it finishes, and saying what it did to ratings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import cast

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.competition.ratings import Rating, Step, at_version, rate
from arena.core.context import Arena
from arena.core.hooks import MatchRating, RatingChange, Unrated
from arena.games import Variant
from arena.ladders import queries
from arena.ladders.seasons import season_at
from arena.matches.given_wins import givers
from arena.store.matches import StoredMatch, find_match
from arena.store.plain import add_rows, put_rows, rows_of, run
from arena.store.tables import (
    LadderRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingChangeRow,
    RatingRow,
    RivalryRow,
)

_Leads = dict[tuple[int, int], int]

_OF_LADDERS = ("ranked", "class")
_NEVER_RATED: dict[str, Unrated] = {"table": "friendly", "practice": "practice"}
_CHANGES = (
    RatingChangeRow.__table__.select()
    .add_columns(col(PlayerRow.public_id), col(PlayerRow.name), col(LadderRow.pinned_id))
    .join(PlayerRow, col(PlayerRow.id) == RatingChangeRow.player_id)
    .join(LadderRow, col(LadderRow.id) == RatingChangeRow.ladder_id)
    .where(col(RatingChangeRow.match_id).in_(bindparam("keys")))
    .order_by(col(RatingChangeRow.score).desc(), col(RatingChangeRow.player_id))
)
_RIVALRIES = RivalryRow.__table__.select().where(
    col(RivalryRow.ladder_id) == bindparam("key"),
    col(RivalryRow.player_id).in_(bindparam("keys")),
    col(RivalryRow.rival_id).in_(bindparam("keys")),
)
_RANKED = (
    select(RankedMatchRow.match_id, RankedMatchRow.unrated, LadderRow)
    .join_from(RankedMatchRow, LadderRow)
    .where(col(RankedMatchRow.match_id).in_(bindparam("keys")))
)


def rate_matches(session: Session, matches: Sequence[StoredMatch], now: int) -> None:
    for stored in matches:
        if stored.kind in _OF_LADDERS:
            _rate(session, stored, now)


def leave_unrated(session: Session, match: MatchRow, _now: int) -> None:
    if (ranked := session.get(RankedMatchRow, match.id)) is not None:
        ranked.unrated = ranked.unrated or "cancelled"


def is_void(session: Session, stored: StoredMatch) -> bool:
    ranked = session.get(RankedMatchRow, stored.key) if stored.kind == "ranked" else None
    return ranked is not None and ranked.unrated == "void"


def _rate(session: Session, stored: StoredMatch, now: int) -> None:
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    ranked = session.get(RankedMatchRow, stored.key)
    if ranked is None:
        return
    # Until the lock is ours, a new season may take the match over.
    ladder = queries.lock_ladder(session, ranked.ladder_id)
    if ranked.unrated is not None:
        return
    if not outcome.places or ranked.unseen_seats:
        ranked.unrated = "void" if outcome.places else "cancelled"
        return
    ladder = season_at(session, session.get_one(LadderRow, ranked.ladder_id), now)
    keys = [sitter.player_key for sitter in stored.sitters]
    rows = queries.ratings_on(session, ladder, keys)
    ratings = {key: queries.rating_of(row) for key, row in rows.items()}
    seats = [(key, player.version) for key, player in zip(keys, match.players, strict=True)]
    ranked.number = ladder.rated_matches = ladder.rated_matches + 1
    ranked.given = _is_a_newcomers_gift(stored, [ratings[key] for key in keys])
    steps = rating_steps(match.variant, ratings, seats, outcome.places, now, given=ranked.given)
    changes, afterwards = [], []
    for key, step in steps.items():
        row, whose = rows[key], {"player_id": key, "ladder_id": ladder.id}
        changes.append(
            {
                **whose,
                "number": row.played + 1,
                "match_id": stored.key,
                "before": row.value,
                "after": step.after.value,
                "k": step.k,
                "score": step.score,
                "expected": step.expected,
                "margin": step.after.margin,
                "provisional": step.after.is_provisional,
            }
        )
        totals = {"played": row.played + 1, "won": row.won + (step.score > 0.5)}
        values = whose | totals | asdict(step.after) | {"enrolled": row.enrolled}
        afterwards.append([values[column.name] for column in RatingRow.__table__.c])
    add_rows(session, RatingChangeRow, changes)
    put_rows(session, RatingRow, afterwards)
    _count_rivalries(session, ladder, leads_of(match.variant, keys, outcome.places))


def _is_a_newcomers_gift(stored: StoredMatch, ratings: Sequence[Rating]) -> bool:
    """`ratings` are by seat. A new account costs nothing, so what it hands over is worth nothing.

    An honest match can be over in a few moves too, so one that was played to its end is doubted
    only if it would lift somebody who is already above the newcomer.
    """
    outcome, side_of = stored.match.outcome, stored.match.variant.side_of
    assert outcome is not None
    best = max(r.value for seat, r in enumerate(ratings) if outcome.places[side_of(seat)] == 1)
    return any(
        giver.is_person and giver.is_provisional and (outcome.ended == "left" or best > giver.value)
        for giver in (ratings[seat] for seat in givers(stored))
    )


def ratings_of_matches(session: Session, rows: Sequence[MatchRow]) -> dict[int, MatchRating]:
    found = {
        row.id: MatchRating(row.variant, None, [])
        if row.kind == "ranked"
        else MatchRating(None, _NEVER_RATED.get(row.kind, "league"), [])
        for row in rows
    }
    if not (keys := [row.id for row in rows if row.kind in _OF_LADDERS]):
        return found
    changes = defaultdict(list)
    for row in run(session, _CHANGES, keys=keys):
        is_pinned = row.player_id == row.pinned_id
        changes[row.match_id].append(
            RatingChange(
                player_id=row.public_id,
                name=row.name,
                before=row.before,
                after=row.after,
                k=row.k,
                score=row.score,
                expected=row.expected,
                provisional=row.provisional,
                pinned=is_pinned,
                given=row.k == 0 and not is_pinned,
            )
        )
    for key, unrated, ladder in session.exec(_RANKED, params={"keys": keys}):
        reason = cast(Unrated | None, unrated)
        address = queries.address_of(session, ladder)
        found[key] = MatchRating(address, reason, changes[key], ladder.season)
    return found


async def rating_of_match(arena: Arena, match_id: str) -> MatchRating | None:
    def read(session: Session) -> MatchRating | None:
        row = find_match(session, match_id)
        return None if row is None else ratings_of_matches(session, [row])[row.id]

    return await arena.database.read(read)


def rating_steps(
    variant: Variant,
    ratings: Mapping[int, Rating],
    seats: Sequence[tuple[int, str | None]],
    places: Sequence[int],
    now: int,
    *,
    given: bool,
) -> dict[int, Step]:
    current = {key: at_version(ratings[key], version, now) for key, version in seats}
    sides = _sides(variant, [key for key, _ in seats])
    steps = rate(current, sides, places)
    for key, step in steps.items() if given else ():
        if any(key in side for side, place in zip(sides, places, strict=True) if place == 1):
            steps[key] = replace(step, after=current[key], k=0.0)
        else:
            # Or a newcomer would be believed after handing over enough matches.
            steps[key] = replace(step, after=replace(step.after, run=current[key].run))
    return steps


def _sides(variant: Variant, keys: Sequence[int]) -> list[Sequence[int]]:
    return [keys[side :: variant.sides] for side in range(variant.sides)]


def leads_of(variant: Variant, keys: Sequence[int], places: Sequence[int]) -> _Leads:
    """By player and rival: above 0 for a win, below for a loss. `keys` are by seat."""
    # A house bot may sit twice, and has still met its rival in one match.
    leads: _Leads = defaultdict(int)
    placed = zip(_sides(variant, keys), places, strict=True)
    for (side, place), (other, other_place) in permutations(placed, 2):
        for key, rival in ((key, rival) for key in side for rival in other if key != rival):
            leads[key, rival] += (place < other_place) - (place > other_place)
    return leads


def _count_rivalries(session: Session, ladder: LadderRow, leads: _Leads) -> None:
    keys = list({key for key, _ in leads})
    found = rows_of(session, RivalryRow, _RIVALRIES, key=ladder.id, keys=keys)
    before = {(row.player_id, row.rival_id): (row.played, row.won, row.lost) for row in found}
    rows = []
    for (key, rival), lead in leads.items():
        played, won, lost = before.get((key, rival), (0, 0, 0))
        rows.append((key, ladder.id, rival, played + 1, won + (lead > 0), lost + (lead < 0)))
    put_rows(session, RivalryRow, rows)
