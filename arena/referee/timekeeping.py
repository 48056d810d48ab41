"""When a person's turn runs out, and when a seat has left.

`resumed_ms` is when the match last got a runner: time that passed before it is ours, not theirs.
"""

from collections.abc import Iterator

from arena.referee.match import DEFAULTS_TO_LEAVE, Entry, Match

PERSON_ABSENCE_MS = 120_000
# A browser shows how the last hand ended before it shows the new one.
NEW_HAND_ALLOWANCE_MS = 4_000
TURN_AFTER_TIME_MS = 20_000
_SLOW_RATIO = 1.5


def deadline_ms(match: Match, turn_seconds: float, resumed_ms: int) -> int:
    began = max(match.last_action_ms, resumed_ms)
    # Whoever leads, nobody's clock runs while their browser is still showing the last hand.
    dealt = match.dealt_ms if match.state.actions else began
    began = max(began, dealt + NEW_HAND_ALLOWANCE_MS)
    deadline = began + round(turn_seconds * 1000)
    if match.time_call is None:
        return deadline
    return min(deadline, max(began, match.time_called_ms) + TURN_AFTER_TIME_MS)


def call_of_time(match: Match, started_ms: int, resumed_ms: int, turn_ms: int, now: int) -> Entry:
    """A side is slow if it has taken half as long again as each of its rivals."""
    taken = [0] * match.variant.sides
    for seat, since, until in _turns(match, started_ms, now):
        # A turn that ran through an outage of ours began again after it.
        began = resumed_ms if since < resumed_ms <= until else since
        taken[match.variant.side_of(seat)] += min(until - began, turn_ms)
    *_, rival, slowest = sorted(taken)
    # Less than a turn in all is no sign of anything.
    if slowest >= turn_ms and slowest > rival * _SLOW_RATIO:
        return Entry(match.next_number, "slow", taken.index(slowest), now)
    return Entry(match.next_number, "time", 0, now)


def _turns(match: Match, since: int, now: int) -> Iterator[tuple[int, int, int]]:
    """Each with its seat, its start and its end. The last is still running."""
    for entry in match.entries:
        if entry.kind == "action":
            yield entry.seat, since, entry.at_ms
            since = entry.at_ms
    if match.state.to_act is not None:
        yield match.state.to_act, since, now


def next_departure(match: Match, resumed_ms: int) -> tuple[int, int] | None:
    """The time and the seat of the earliest departure, unless that seat moves first."""
    departures = []
    for seat, defaults in match.defaults.items():
        if len(defaults) < DEFAULTS_TO_LEAVE or seat in match.taken_over:
            continue
        if match.players[seat].kind == "person":
            departures.append((max(defaults[0].at_ms, resumed_ms) + PERSON_ABSENCE_MS, seat))
        else:
            departures.append((0, seat))
    return min(departures, default=None)
