"""The turns that the checklist sends. They come from seeded play, so they are always the same."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from random import Random

from msgspec import Struct

from arena.games import VARIANTS, State
from arena.protocol.messages import Fault, HandEnd, MatchEnd, Notice, Turn
from arena.referee.match import Player, outcome_of, turn_for
from arena.workshop.checking.kinds import kinds_of, situations_of

TURNS_PER_MATCH = 3
_PLAYERS = tuple(Player(id=f"check:{n}", name=f"seat {n}", luck=n + 1) for n in range(6))


class Situation(Struct, frozen=True):
    turn: Turn
    """Its time is filled in when it is sent."""
    state: State
    """Only to be asked why an action is illegal."""

    @property
    def kind(self) -> str:
        kinds = kinds_of(self.turn.view)
        return ", ".join(kind for kind in kinds if not kind.startswith("may say"))


@cache
def every_kind(variant: str) -> tuple[Situation, ...]:
    """A few turns that between them are of every kind."""
    examples: dict[tuple[str, ...], State] = {}
    # With six, hands are longer and there are more kinds of turn.
    turns = situations_of(variant).turns_searched * (3 if VARIANTS[variant].players == 6 else 1)
    for state in islice(_play(variant, "kinds"), turns):
        if state.to_act is not None:
            view = state.view(state.to_act)
            kinds = kinds_of(view)
            # A duty tests a bot only where it forbids some card.
            if kinds[0].startswith("having to") and view.legal_actions == view.cards:
                continue
            if kinds not in examples:
                examples[kinds] = state.copy()
    missing = {kind for kinds in examples for kind in kinds}
    chosen: list[Situation] = []
    while missing:
        # Each main kind needs a turn of its own, so those turns carry the rest where they can.
        best = max(examples, key=lambda k: (k[0] in missing, len(missing.intersection(k))))
        missing.difference_update(best)
        chosen.append(_situation(examples[best], f"check-{variant}-kind-{len(chosen)}"))
    return tuple(chosen)


@cache
def match_opening(variant: str, number: int) -> tuple[Situation, ...]:
    """One seat's first turns in a match. Each number is another match."""
    seat = number % VARIANTS[variant].players
    match_id = f"check-{variant}-match-{number}"
    opening: list[Situation] = []
    for state in _play(variant, f"match {number}"):
        if state.winner is not None:
            # It ended too soon, and the next would repeat its turns' ids.
            opening.clear()
        elif state.to_act == seat:
            opening.append(_situation(state.copy(), match_id))
            if len(opening) == TURNS_PER_MATCH:
                break
    return tuple(opening)


@cache
def notices(variant: str) -> tuple[Notice, ...]:
    """One of each kind, from the end of a match."""
    match_id = f"check-{variant}-notices"
    for state in _play(variant, "notices"):
        if state.to_act == 0:
            turn, default = _situation(state, match_id).turn, state.default_action() or ""
        if state.winner is not None:
            break
    outcome = outcome_of(state, "played")
    return (
        Fault(match_id, 0, turn.turn_id, "late", "an example sent by the checklist", default),
        HandEnd(match_id, 0, state.view(0)),
        MatchEnd(match_id, 0, "played", outcome.score, outcome.winner, outcome.places, None),
    )


def _situation(state: State, match_id: str) -> Situation:
    return Situation(turn_for(state, match_id, _PLAYERS[: state.variant.players], 0), state)


def _play(variant: str, purpose: str) -> Iterator[State]:
    """Match after match without end: the state after every deal and action."""
    game, rng = situations_of(variant), Random(f"{variant}:{purpose}")
    while True:
        state = VARIANTS[variant].new_state()
        while state.winner is None:
            if state.to_act is None:
                state.deal(game.deal(state, rng))
            else:
                legal = state.legal_actions()
                state.apply(rng.choices(legal, [game.weights.get(each, 1) for each in legal])[0])
            yield state
