"""Replaying stored matches, and holding what is stored of each against its play."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from sqlalchemy import Row, select

from arena.core.findings import Findings
from arena.errors import ArenaError, quoted
from arena.games import RULES, get_variant
from arena.protocol.messages import FaultReason
from arena.referee.dealing import SEED_BYTES
from arena.referee.luck import LUCK_EDITION
from arena.referee.match import Entry, EntryKind, Match, Player
from arena.referee.records import record_of
from arena.referee.verify import verify
from arena.store.entries import LOGS
from arena.store.luck import luck_by_seat
from arena.store.matches import Sitter, StoredMatch, faults_by_seat
from arena.store.tables import EntryRow, MatchRow, PlayerRow, SeatRow

MATCH, SEAT, _ENTRY, _PLAYER = (row.__table__ for row in (MatchRow, SeatRow, EntryRow, PlayerRow))
_ENTRY_KINDS, _FAULTS = get_args(EntryKind), (None, *get_args(FaultReason))

Seats = Sequence[Row[Any]]


def seats_of(findings: Findings, matches: Sequence[Row[Any]]) -> dict[int, list[Row[Any]]]:
    """By match, each with its player's `public_id`, `name` and `kind`."""
    seats = defaultdict(list)
    for seat in findings.rows(
        select(SEAT, _PLAYER.c.public_id, _PLAYER.c.name, _PLAYER.c.kind)
        .join(_PLAYER)
        .where(SEAT.c.match_id.in_([match.id for match in matches]))
        .order_by(SEAT.c.match_id, SEAT.c.seat)
    ):
        seats[seat.match_id].append(seat)
    return seats


def replays(
    findings: Findings, matches: Sequence[Row[Any]]
) -> Iterator[tuple[Row[Any], Seats, StoredMatch | str]]:
    """Each row with its seats and its replay, or else the reason that it does not replay."""
    seats, logs = seats_of(findings, matches), defaultdict(list)
    of_matches = _ENTRY.c.match_id.in_([match.id for match in matches])
    for entry in findings.rows(LOGS.add_columns(_ENTRY.c.match_id).where(of_matches)):
        fields: Sequence[Any] = entry[:-1]
        logs[entry.match_id].append(Entry(*fields))
    for row in matches:
        try:
            yield row, seats[row.id], _replay(row, seats[row.id], logs[row.id])
        except ArenaError as error:
            yield row, seats[row.id], str(error)


def check_result(findings: Findings, row: Row[Any], seats: Seats, match: Match) -> None:
    place, outcome = f"match {row.public_id}", match.outcome
    repeated = {"variant": row.variant, "listed": row.listed}
    for seat in seats:
        findings.compare(f"{place}, seat {seat.seat}", seat, repeated)
    if row.finished_at is None:
        # Its log may be complete: the result is a later commit than the last entry.
        findings.compare(place, row, dict.fromkeys(("ended", "winner", "left_seat")))
        findings.compare(place, row, {"luck_edition": 0})
        unset = {"score": None, "place": None, "deal_luck": 0}
        for seat in seats:
            findings.compare(f"{place}, seat {seat.seat}", seat, unset)
        return
    if outcome is None:
        findings.add(place, "it has a result, but its log stops before the end")
        return
    ending = {"ended": outcome.ended, "winner": outcome.winner, "left_seat": outcome.left}
    findings.compare(place, row, ending)
    faults = faults_by_seat(match)
    # Another edition's figures cannot be worked out again.
    luck = luck_by_seat(match) if row.luck_edition == LUCK_EDITION else None
    for seat in seats:
        side = match.variant.side_of(seat.seat)
        due = {
            "score": outcome.score[side],
            "place": outcome.places[side] if outcome.places else None,
            "faults": faults[seat.seat],
        }
        if luck or not row.luck_edition:
            due["deal_luck"] = luck[seat.seat] if luck else 0
        findings.compare(f"{place}, seat {seat.seat}", seat, due)
    # The replay has shown all else that `verify` would.
    if faults or outcome.left_by == "absent" or match.time_call:
        try:
            verify(record_of(match))
        except ArenaError as error:
            findings.add(place, str(error))


def _replay(row: Row[Any], seats: Seats, log: Sequence[Entry]) -> StoredMatch:
    variant = get_variant(row.variant)
    if row.rules != RULES:
        raise ArenaError(f"it was played to unknown rules {row.rules}")
    if not isinstance(row.seed, bytes) or len(row.seed) != SEED_BYTES:
        raise ArenaError(f"its seed is not {SEED_BYTES} bytes")
    if [seat.seat for seat in seats] != list(range(variant.players)):
        raise ArenaError(f"it does not have the {variant.players} seats of {variant.name}")
    players = [
        Player(
            id=seat.public_id,
            name=seat.name,
            kind="person" if seat.kind == "person" else "bot",
            version=seat.version,
        )
        for seat in seats
    ]
    match = Match(row.public_id, variant, row.seed, players)
    for entry in log:
        _apply(match, entry, is_secret=row.finished_at is None)
    return StoredMatch(
        key=row.id,
        kind=row.kind,
        match=match,
        sitters=tuple(Sitter(seat.player_id, seat.entrant_id, seat.kind) for seat in seats),
        attempt=row.attempt,
        bot_turn_ms=row.bot_turn_ms,
        league_key=row.league_id,
        started_at=row.started_at,
        resumed_at=row.resumed_at,
        finished_at=row.finished_at,
    )


def _apply(match: Match, entry: Entry, *, is_secret: bool) -> None:
    number = match.next_number
    if entry.number != number:
        raise ArenaError(f"entry {number} of its log is missing")
    if match.outcome is not None:
        raise ArenaError(f"entry {number} comes after its end")
    is_seat = entry.seat in range(match.variant.players)
    if entry.kind not in _ENTRY_KINDS or entry.fault not in _FAULTS or not is_seat:
        raise ArenaError(f"entry {number} has an unknown kind, seat or fault")
    try:
        match.apply(entry)
    except (ArenaError, ValueError, TypeError) as error:
        # Why an action is illegal can tell of the cards, and the match may be in play.
        why = "" if is_secret else f": {quoted(str(entry.action))}: {error}"
        raise ArenaError(
            f"entry {number} is not legal in the deal that its seed gives{why}"
        ) from None
