"""Storing a match's beginning and end, and rebuilding it from what is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import bindparam, case, insert, update
from sqlmodel import Session, select

from arena.errors import ArenaError
from arena.games import RULES, get_variant
from arena.referee.luck import LUCK_EDITION
from arena.referee.match import Entry, Match, Player
from arena.store.entries import read_entries
from arena.store.luck import luck_of_seats
from arena.store.plain import add_rows, change_rows, first_row, run
from arena.store.players import as_player
from arena.store.tables import MatchRow, PlayerRow, SeatRow

_MATCH, _SEAT = MatchRow.__table__, SeatRow.__table__
# Built once and run without the ORM: a busy league starts and ends hundreds of matches a second.
_ADD_MATCHES = insert(_MATCH).returning(_MATCH.c.public_id, _MATCH.c.id)
_CHANGE_CLAIMED = update(_MATCH).where(
    _MATCH.c.id == bindparam("key"),
    _MATCH.c.attempt == bindparam("claimed"),
    _MATCH.c.finished_at.is_(None),
)
# None for one that is finished. The rows are locked in the order in which appends lock them.
_ATTEMPTS = (
    select(_MATCH.c.id, case((_MATCH.c.finished_at.is_(None), _MATCH.c.attempt)))
    .where(_MATCH.c.id.in_(bindparam("keys")))
    .order_by(_MATCH.c.id)
    .with_for_update(key_share=True)
)
_QUEUE_MATCHES = (
    update(_MATCH)
    .where(_MATCH.c.id.in_(bindparam("keys")), ~_MATCH.c.queued, _MATCH.c.finished_at.is_(None))
    .values(queued=True)
    .returning(_MATCH.c.id)
)
_FIND_MATCH = _MATCH.select().where(_MATCH.c.public_id == bindparam("id"))
_CLAIM = (
    update(_MATCH)
    .where(_MATCH.c.id == bindparam("key"), _MATCH.c.finished_at.is_(None))
    .values(attempt=_MATCH.c.attempt + 1)
    .returning(*_MATCH.c)
)
_CLAIM_QUEUED = _CLAIM.where(_MATCH.c.queued)
_SEATED = (
    PlayerRow.__table__.select()
    .add_columns(_SEAT.c.entrant_id, _SEAT.c.version, _SEAT.c.luck)
    .join(_SEAT)
    .where(_SEAT.c.match_id == bindparam("key"))
    .order_by(_SEAT.c.seat)
)


class Unplayable(ArenaError):
    """A stored match does not replay. Only `__cause__` says why, since that may name cards."""

    def __init__(self, row: MatchRow) -> None:
        super().__init__(f"match {row.public_id} is damaged, and cannot be replayed")
        self.match_key = row.id


class Sitter(Struct, frozen=True):
    """The rows behind a seat."""

    player_key: int
    entrant_key: int | None = None
    kind: str = "league"
    """The `kind` of the player's row."""


class StoredMatch(Struct, frozen=True):
    """A match with what ties it to the store. `attempt` is the one that was current when read."""

    key: int
    match: Match
    sitters: tuple[Sitter, ...]
    attempt: int
    bot_turn_ms: int
    league_key: int | None
    started_at: int
    resumed_at: int
    finished_at: int | None = None
    kind: str = "league"
    fixture_key: int | None = None
    fixture_match: int | None = None
    table_key: int | None = None
    person_turn_ms: int | None = None
    stand_in: str | None = None
    deal_luck: Sequence[int] = ()
    """By seat, in those that `with_luck` and `end_matches` return."""


class NewMatch(Struct, frozen=True):
    match: Match
    sitters: Sequence[Sitter]
    columns: Mapping[str, Any]
    """`bot_turn_ms`, and any others of `MatchRow`."""


def add_match(
    session: Session, match: Match, sitters: Sequence[Sitter], *, now: int, **columns: Any
) -> StoredMatch:
    return add_matches(session, [NewMatch(match, sitters, columns)], now)[0]


def add_matches(session: Session, matches: Sequence[NewMatch], now: int) -> list[StoredMatch]:
    """Store matches that have not begun. All must name the same columns."""
    if not matches:
        return []
    connection = session.connection()
    added = connection.execute(
        _ADD_MATCHES,
        [
            {
                "public_id": new.match.id,
                "variant": new.match.variant.name,
                "rules": RULES,
                "seed": new.match.seed,
                "attempt": 1,
                "started_at": now,
                "resumed_at": now,
                **new.columns,
            }
            for new in matches
        ],
    )
    keys: dict[str, int] = dict(added.all())
    add_rows(
        session,
        SeatRow,
        [
            {
                "match_id": keys[new.match.id],
                "seat": seat,
                "player_id": sitter.player_key,
                "entrant_id": sitter.entrant_key,
                "variant": new.match.variant.name,
                "listed": new.columns.get("listed", True),
                "version": player.version,
                "luck": player.luck,
                "faults": 0,
            }
            for new in matches
            for seat, (sitter, player) in enumerate(
                zip(new.sitters, new.match.players, strict=True)
            )
        ],
    )
    return [_as_stored(new, keys[new.match.id], now) for new in matches]


def _as_stored(new: NewMatch, key: int, now: int) -> StoredMatch:
    columns = new.columns
    return StoredMatch(
        key=key,
        match=new.match,
        sitters=tuple(new.sitters),
        attempt=1,
        bot_turn_ms=columns["bot_turn_ms"],
        league_key=columns.get("league_id"),
        started_at=now,
        resumed_at=now,
        kind=columns.get("kind", "league"),
        fixture_key=columns.get("fixture_id"),
        fixture_match=columns.get("fixture_match"),
        table_key=columns.get("table_id"),
        person_turn_ms=columns.get("person_turn_ms"),
        stand_in=columns.get("stand_in"),
    )


def find_match(session: Session, public_id: str) -> MatchRow | None:
    """To be read, and not changed."""
    return first_row(session, MatchRow, _FIND_MATCH, id=public_id)


def load_match(session: Session, row: MatchRow, entries: list[Entry] | None = None) -> StoredMatch:
    """With `entries` in place of its log, if they are given. Raises `Unplayable`."""
    seats = run(session, _SEATED, key=row.id).all()
    players = [as_player(seat, seat.version, seat.luck) for seat in seats]
    entries = read_entries(session, row.id) if entries is None else entries
    return StoredMatch(
        key=row.id,
        match=_replay(row, players, entries),
        sitters=tuple(Sitter(seat.id, seat.entrant_id, seat.kind) for seat in seats),
        attempt=row.attempt,
        bot_turn_ms=row.bot_turn_ms,
        league_key=row.league_id,
        started_at=row.started_at,
        resumed_at=row.resumed_at,
        finished_at=row.finished_at,
        kind=row.kind,
        fixture_key=row.fixture_id,
        fixture_match=row.fixture_match,
        table_key=row.table_id,
        person_turn_ms=row.person_turn_ms,
        stand_in=row.stand_in,
    )


def _replay(row: MatchRow, players: Sequence[Player], entries: Sequence[Entry]) -> Match:
    try:
        if row.rules != RULES:
            raise ValueError(f"it was played to unknown rules {row.rules}")
        variant = get_variant(row.variant)
        if len(players) != variant.players:
            raise ValueError(f"it has {len(players)} seats")
        return Match(row.public_id, variant, row.seed, players, entries)
    except Exception as error:
        raise Unplayable(row) from error


def claim_match(session: Session, key: int, now: int, *, queued: bool = True) -> StoredMatch | None:
    """Take an unfinished match over, with a fresh clock. Any earlier runner is shut out.

    The queue's runners get only a match that is owed one. Any other takes it off the queue.
    """
    claim = _CLAIM_QUEUED if queued else _CLAIM
    row = first_row(session, MatchRow, claim, key=key, resumed_at=now, queued=queued)
    return None if row is None else load_match(session, row)


def queue_matches(session: Session, keys: Sequence[int]) -> Sequence[int]:
    """Returns those that were not queued before, and so need a job."""
    return session.connection().scalars(_QUEUE_MATCHES, {"keys": keys}).all()


def park_match(session: Session, stored: StoredMatch) -> bool:
    """Let the runner go. False if an entry that it has not seen came in first."""
    row = session.get_one(MatchRow, stored.key, with_for_update=True)
    if row.attempt != stored.attempt:
        return True
    if read_entries(session, stored.key, len(stored.match.entries)):
        return False
    row.queued = False
    return True


def restart_clock(session: Session, key: int, attempt: int, at_ms: int) -> None:
    change = {"key": key, "claimed": attempt, "resumed_at": at_ms}
    session.connection().execute(_CHANGE_CLAIMED, change)


def is_claimed(session: Session, key: int, attempt: int) -> bool:
    """Whether the match is unfinished and that attempt is still the latest."""
    row = session.get(MatchRow, key)
    return row is not None and row.attempt == attempt and row.finished_at is None


def faults_by_seat(match: Match) -> Counter[int]:
    return Counter(entry.seat for entry in match.entries if entry.fault is not None)


def with_luck(matches: Sequence[StoredMatch]) -> list[StoredMatch]:
    """Matches that have an outcome, each with its `deal_luck`. It needs no transaction."""
    luck = iter(luck_of_seats([stored.match for stored in matches if not stored.deal_luck]))
    return [m if m.deal_luck else replace(m, deal_luck=next(luck)) for m in matches]


def end_matches(session: Session, matches: Sequence[StoredMatch], now: int) -> list[StoredMatch]:
    """Store outcomes. Left out, unchanged, is any that is stored or that another runner has."""
    connection = session.connection()
    attempts = set(map(tuple, connection.execute(_ATTEMPTS, {"keys": [m.key for m in matches]})))
    claimed = {m.key: m for m in matches if (m.key, m.attempt) in attempts}
    ended = with_luck(list(claimed.values()))
    change_rows(session, MatchRow, [_ending(stored, now) for stored in ended])
    change_rows(session, SeatRow, [seat for stored in ended for seat in _seat_results(stored)])
    return ended


def _ending(stored: StoredMatch, now: int) -> dict[str, object]:
    outcome = stored.match.outcome
    assert outcome is not None
    return {
        "id": stored.key,
        "finished_at": now,
        "ended": outcome.ended,
        "winner": outcome.winner,
        "left_seat": outcome.left,
        "luck_edition": LUCK_EDITION,
    }


def _seat_results(stored: StoredMatch) -> list[dict[str, object]]:
    match, outcome = stored.match, stored.match.outcome
    assert outcome is not None
    faults = faults_by_seat(match)
    return [
        {
            "match_id": stored.key,
            "seat": seat,
            "score": outcome.score[side],
            "place": outcome.places[side] if outcome.places else None,
            "faults": faults[seat],
            "deal_luck": stored.deal_luck[seat],
        }
        for seat, side in enumerate(map(match.variant.side_of, range(match.variant.players)))
    ]
