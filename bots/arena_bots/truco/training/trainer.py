"""The training loop."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np

from arena.errors import ArenaError
from arena_bots.truco.policy import KINDS, Policy
from arena_bots.truco.table import HABITS, MOVES, Table
from arena_bots.truco.training import hands, matches, scores
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.batch import Batch
from arena_bots.truco.training.network import Network

ACTOR_SIZES = (192, 128, 2 * MOVES)
CRITIC_SIZES = (128, 64, MOVES)

_BLENDING_RATE = 0.003
_CRITICS_WARM_UP, _PLAYERS_WARM_UP = 40, 200
_STEPS_PER_SOLVE = 200
_TO_THIRTY, _WITH_FLOR = {"ranked": 0, "2p": 50, "6p": 100, "duel": 100}, {"ranked": 0, "2p": 35}
_SIMPLE_STYLES = {
    s.THRESHOLDS: 0.3,
    s.ERRATIC: 0.25,
    s.RAISING: 0.15,
    s.ACCEPTING: 0.15,
    s.REFUSING: 0.15,
}


def plain_terms(kind: str, baiting: int = 0) -> Table:
    """Whole matches to 15 without flor. In `baiting` percent the learner begins with a pretence."""
    terms = np.zeros(9, np.int64)
    terms[matches.PLAYERS], terms[matches.DUELS] = KINDS[kind], kind == "duel"
    terms[matches.SENAS], terms[matches.BAITING] = hands.SENAS_SHARE.get(kind, 0), baiting
    return terms


def training_terms(kind: str, *, remembers: bool) -> Table:
    """Every score and option of its kind comes up, and so does a turn with no memory."""
    terms = plain_terms(kind)
    terms[matches.TO_THIRTY] = _TO_THIRTY.get(kind, 20)
    terms[matches.UNDER_WAY] = 80 if kind == "duel" else 20
    terms[matches.FLOR], terms[matches.FEIGNING] = _WITH_FLOR.get(kind, 15), 25
    terms[matches.FORGETTING] = 2 if remembers else 100
    return terms


def shares_of(fixed: float, simple: float) -> list[float]:
    """Of matches, by style. The nemesis has what these two leave."""
    shares = [simple * _SIMPLE_STYLES.get(n, 0) for n in range(s.STYLES)]
    shares[s.NEMESIS], shares[s.FIXED] = 1 - fixed - simple, fixed
    return shares


def only(style: int) -> list[float]:
    return [float(style == other) for other in range(s.STYLES)]


class Trainer:
    """Each of its threads plays a batch of matches, against styles drawn by their `shares`."""

    def __init__(
        self,
        kind: str,
        seed: int,
        batch: int,
        terms: Table,
        shares: Sequence[float],
        threads: int = 1,
    ) -> None:
        self._kind, self._is_game, self._steps = kind, shares[s.NEMESIS] > 0, 0
        self._matches, self._thread_count = (batch, terms, shares), threads
        self._rng = rng = np.random.default_rng([seed, KINDS[kind]])
        self._inputs, critic_inputs = hands.input_counts(kind)
        self._players = [self._actor()]
        # With no other rival, the policy is its own nemesis.
        if 0 < shares[s.NEMESIS] < 1:
            self._players.append(self._actor())
        self._critic, self._rival = Network((critic_inputs, *CRITIC_SIZES), rng), self._actor()
        self._batches = self._seated(self._players, self._critic)
        self._remembered: list[Policy] = []
        self._threads = ThreadPoolExecutor(threads)
        self._chances, self._baits = np.stack([scores.guessed_chances()] * 2), scores.Baits()

    def _actor(self) -> Network:
        return Network((self._inputs, *ACTOR_SIZES), self._rng)

    def _seated(self, players: Sequence[Network], onlooker: Network) -> list[Batch]:
        rngs = self._rng.spawn(self._thread_count)
        return [Batch(players, onlooker, self._rival, *self._matches, rng) for rng in rngs]

    def start_from(self, policy: Policy, nemesis: Policy | None = None) -> None:
        for player, start in zip(self._players, (policy, nemesis or policy), strict=False):
            player.take_weights(self._fitting(start))
        self._chances = policy["chances"]

    def fix_rival(self, policy: Policy) -> None:
        self._rival.take_weights(self._fitting(policy))

    def _fitting(self, policy: Policy) -> Policy:
        if len(policy["inputs"]) > self._inputs:
            raise ArenaError(f"that policy sees more than one for {self._kind} hands can")
        return policy

    def step(self, rate: float, temperature: float, haste: float = 1.0) -> None:
        """Play one hand of each match, and learn from them: the others `haste` times as fast."""
        terms = self._chances, self._baits.prices, temperature
        found = self._threads.map(lambda batch: batch.gradients(*terms), self._batches)
        self._steps += 1
        # The critic always starts from nothing, so the players wait for it.
        pace = rate * min(1, self._steps / _PLAYERS_WARM_UP) ** 2
        rates = [haste * rate * min(1, self._steps / _CRITICS_WARM_UP), pace, haste * pace]
        networks = [self._critic, *self._players]
        list(self._threads.map(Network.climb, networks, zip(*found, strict=True), rates))
        for batch in self._batches:
            self._baits.count(batch.reputes[0], batch.reputes[1], batch.gains)
        if self._steps % _STEPS_PER_SOLVE == 0:
            self._solve()

    def _solve(self) -> None:
        # Older hands were played worse, so they fade.
        kept = 1 - 3 / (3 + self._steps // _STEPS_PER_SOLVE)
        self._baits.solve(kept)
        if self._is_game:
            self._chances = scores.solved_chances(np.sum([b.outcomes for b in self._batches], 0))
            for batch in self._batches:
                batch.outcomes *= kept

    def remember(self, times: int) -> None:
        """Keep the policy as it now is, for `blend`."""
        self._remembered += [deepcopy(self._players[0].recent)] * times

    def blend(self, steps: int, report: Callable[[int], None]) -> None:
        """Teach the policy to play like all that were remembered, taken in turns.

        Each has flaws of its own from the luck of the deals, which cancel in such a mixture. An
        average of their weights is cheaper to make, but plays differently and leaks more.
        """
        teacher, pupil = self._actor(), self._actor()
        pupil.take_weights(self._players[0].recent)
        batches, terms = self._seated([teacher], pupil), (self._chances, self._baits.prices)
        turns = np.resize(self._rng.permutation(len(self._remembered)), steps)
        for step, turn in enumerate(turns):
            teacher.take_weights(self._remembered[turn])
            gradients = list(self._threads.map(lambda batch: batch.lesson(*terms), batches))
            pupil.climb(gradients, _BLENDING_RATE * (1 - step / steps))
            report(step + 1)
        self._players[0].take_weights(pupil.recent)

    def lean_less(self, kept: float) -> None:
        """An exploiter earns reputations more cheaply than the nemesis does, so leave a margin."""
        self._players[0].recent["inputs"][1 : 1 + HABITS] *= kept

    def matches_won(self, each: int) -> int:
        """Without learning, of the first `each` matches in every row of every batch."""
        terms = self._chances, self._baits.prices, each
        return sum(self._threads.map(lambda batch: batch.matches_won(*terms), self._batches))

    def policies(self) -> list[Policy]:
        """What `hard` needs to play, and then the same of the nemesis if it is apart."""
        tables = {"chances": self._chances, "worths": scores.point_worths()}
        return [player.recent | tables for player in self._players]
