"""What both environments agree on: where an episode begins and ends, and what it is worth."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.errors import ArenaError
from arena.games import State, Variant, get_variant
from arena.training.encoding import layout_of

RENDER_MODES = ["ansi"]


class Episodes:
    def __init__(self, variant: str, episode: str, render_mode: str | None) -> None:
        if episode not in ("match", "hand"):
            raise ArenaError(f"an episode is a 'match' or a 'hand', not {episode!r:.40}")
        if render_mode not in (None, *RENDER_MODES):
            raise ArenaError(f"the only render_mode is 'ansi', not {render_mode!r:.40}")
        self.variant: Variant = get_variant(variant)
        self.actions = layout_of(self.variant.name).actions
        self.is_one_hand = episode == "hand"
        self._sides = range(self.variant.sides)
        self._start: Sequence[int] = ()

    def observation_space(self) -> "spaces.Space[Any]":
        size = layout_of(self.variant.name).size
        return spaces.Dict(
            {
                "action_mask": spaces.Box(0, 1, (len(self.actions),), np.int8),
                "observation": spaces.Box(0, 1, (size,), np.float32),
            }
        )

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(len(self.actions))

    def begin(self, rng: Random, score: Sequence[int] | None) -> State:
        """A state in which somebody is to act."""
        while True:
            if score is None and self.is_one_hand:
                # A model that had only met 0-0 would be lost for the rest of a real match.
                start = [int(rng.random() * self.variant.target) for _ in self._sides]
                state = self.variant._state_in_mid_match(start, rng)
            else:
                state = self.variant.new_state(score)
            self._start = state.score
            state.deal(state.shuffled_deal(rng))
            if state.to_act is not None:
                return state

    def rewards(self, state: State) -> list[float]:
        """By side, at the end: what it won, less the mean of what the others did."""
        if self.is_one_hand:
            won = [now - before for now, before in zip(state.score, self._start, strict=True)]
        else:
            won = [side == state.winner for side in self._sides]
        total, others = sum(won), len(won) - 1
        return [own - (total - own) / others for own in won]

    def forfeit(self, seat: int) -> list[float]:
        """By side, after an illegal action. No legal play does worse, so it is never a way out."""
        loss = float(self.variant.target if self.is_one_hand else 1)
        loser = self.variant.side_of(seat)
        return [-loss if side == loser else loss / (len(self._sides) - 1) for side in self._sides]


def as_text(state: State) -> str:
    """The hand with every seat's cards, for whoever is debugging."""
    lines = [f"{state.variant.name}, hand {state.hand}, score {'-'.join(map(str, state.score))}"]
    for seat in range(state.variant.players):
        mark = "*" if seat == state.to_act else ":"
        lines.append(f"seat {seat}{mark} {' '.join(state.cards_of(seat))}")
    taken = zip(state.actors, state.actions, strict=True)
    return "\n".join([*lines, " ".join(f"{seat}:{action}" for seat, action in taken)])


def not_begun() -> ArenaError:
    return ArenaError("no episode is under way: call reset() first")
