"""When a person's turn runs out, and when a seat has left.

`resumed_ms` is when the match last got a runner: time that passed before it is ours, not theirs.
"""

from arena.referee.match import DEFAULTS_TO_LEAVE, Match

PERSON_ABSENCE_MS = 120_000
# A browser shows how the last hand ended before it shows the new one.
NEW_HAND_ALLOWANCE_MS = 4_000


def deadline_ms(match: Match, turn_seconds: float, resumed_ms: int) -> int:
    began = max(match.last_action_ms, resumed_ms)
    # Whoever leads, nobody's clock runs while their browser is still showing the last hand.
    dealt = match.dealt_ms if match.state.actions else began
    return max(began, dealt + NEW_HAND_ALLOWANCE_MS) + round(turn_seconds * 1000)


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
