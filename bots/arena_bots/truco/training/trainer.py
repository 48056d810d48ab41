"""The training loop."""

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena_bots.truco.features import MAX_MARKS
from arena_bots.truco.policy import KINDS, SHARPNESS, Policy
from arena_bots.truco.table import MOVES, Floats
from arena_bots.truco.training import hands, scores, sparring
from arena_bots.truco.training.network import Network

_MOST_CHOICES_IN_A_HAND = 44
_ACTOR_SIZES = (192, 128, 2 * MOVES)
_SLIPS = 0.02
_BATCHES_PER_SOLVE = 500


class Trainer:
    shares: tuple[float, ...] = sparring.SHARES

    def __init__(self, kind: str, seed: int, batch: int = 512) -> None:
        self._kind, self._rng = kind, np.random.default_rng([seed, KINDS[kind]])
        self.inputs, critic_inputs = hands.input_counts(kind)
        size = batch * _MOST_CHOICES_IN_A_HAND
        self.actor = Network((self.inputs, *_ACTOR_SIZES), size, self._rng)
        self.critic = Network((critic_inputs, 128, 64, MOVES), size, self._rng)
        self._rows = np.zeros((batch, sparring.ROW_WIDTH), np.int64)
        self._marks = np.zeros((size, MAX_MARKS, 2), np.float32)
        self._notes = np.zeros((size, 4), np.int64)
        self._stakes = np.zeros((size, 2), np.float32)
        self._policy = np.zeros((size, MOVES), np.float32)
        self._results = np.zeros(batch, np.float32)
        self._outcomes, self._worths = scores.no_outcomes(), scores.point_worths()
        self.chances = np.stack([scores.guessed_chances()] * 2)
        self._batches = 0

    def start_from(self, policy: Policy) -> None:
        if len(policy["inputs"]) > self.inputs:
            raise ArenaError(f"that policy sees more than one for {self._kind} hands can")
        self.actor.take_weights(policy)
        self.chances = policy["chances"]

    def step(self, rate: float, temperature: float) -> None:
        """Play one batch of hands, and learn from it."""
        rows, actor, critic = self._rows, self.actor, self.critic
        rows[:, sparring.LUCK] = self._rng.integers(1, sparring.LUCK_MODULUS, len(rows))
        rows[:, sparring.STYLE] = self._rng.choice(sparring.STYLES, len(rows), p=self.shares)
        hands.deal(rows, self._kind)
        done = 0
        while (end := self._advance(done)) > done:
            new = slice(done, end)
            self._think(new)
            hands.choose(rows, self._notes[new], actor.outputs[new], self._policy[new], _SLIPS)
            done = end
        critic.forward(self._marks, slice(done))
        hands.close(rows, self.chances, self._outcomes, self._results)
        hands.regrets(
            rows,
            self._notes[:done],
            self._stakes,
            self._policy,
            self._results,
            actor.outputs,
            actor.slopes,
            critic.outputs,
            critic.slopes,
            temperature,
            _SLIPS,
        )
        self._learn(done, rate)
        self._batches += 1
        if self._batches % _BATCHES_PER_SOLVE == 0:
            self.chances = scores.solved_chances(self._outcomes)
            # Older hands were played worse, so they fade.
            self._outcomes *= 1 - 2 / (2 + self._batches // _BATCHES_PER_SOLVE)

    def _think(self, new: slice) -> None:
        self.actor.forward(self._marks, new)

    def _learn(self, decisions: int, rate: float) -> None:
        self.actor.climb(self._marks, decisions, rate)
        self.critic.climb(self._marks, decisions, 1.5 * rate)

    def _advance(self, at: int) -> int:
        return hands.advance(
            self._rows, self._marks, self._notes, self._stakes, self.chances, self._worths, at
        )

    def policy(self) -> dict[str, Floats]:
        """What `hard` needs to play."""
        return {**self.actor.weights, "chances": self.chances, "worths": self._worths}


class Exploiter(Trainer):
    """Learns to beat one fixed policy, and nobody else. What it wins shows that policy's leaks."""

    shares = tuple(float(style == sparring.NEMESIS) for style in range(sparring.STYLES))

    def __init__(self, kind: str, seed: int, batch: int, victim: Policy) -> None:
        super().__init__(kind, seed, batch)
        self.start_from(victim)
        self._victim = Network((self.inputs, *_ACTOR_SIZES), len(self._notes), self._rng)
        self._victim.take_weights(victim)
        # The victim sits where the nemesis would, so it must not hear the input that says so.
        self._victim.weights["inputs"][-1] = 0

    def _are_victims(self, decisions: slice) -> NDArray[np.bool_]:
        notes = self._notes[decisions]
        own_sides = self._rows[notes[:, hands.HAND], sparring.OWN_SIDE]
        return np.asarray(notes[:, hands.SIDE] != own_sides)

    def _think(self, new: slice) -> None:
        super()._think(new)
        self._victim.forward(self._marks, new)
        theirs = self._are_victims(new)
        self.actor.outputs[new][theirs] = SHARPNESS * self._victim.outputs[new][theirs]

    def _learn(self, decisions: int, rate: float) -> None:
        self.actor.slopes[:decisions][self._are_victims(slice(decisions))] = 0
        super()._learn(decisions, rate)
