"""The training loop."""

from collections.abc import Sequence

import numpy as np

from arena.errors import ArenaError
from arena_bots.truco import table as t
from arena_bots.truco.features import MAX_MARKS
from arena_bots.truco.policy import KINDS, Policy
from arena_bots.truco.table import MOVES, Floats, Table
from arena_bots.truco.training import hands, matches, scores
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.network import Network

ACTOR_SIZES = (192, 128, 2 * MOVES)
CRITIC_SIZES = (128, 64, MOVES)

_MOST_CHOICES_IN_A_HAND = 44
_NEMESIS_HASTE = 1.5
_BATCHES_PER_SOLVE = 200
_SIMPLE_STYLES = {
    s.THRESHOLDS: 0.44,
    s.ERRATIC: 0.08,
    s.RAISING: 0.16,
    s.ACCEPTING: 0.16,
    s.REFUSING: 0.16,
}


def plain_terms(kind: str, baiting: int = 0) -> Table:
    """Whole matches to 15 without flor. In `baiting` percent the learner begins with a pretence."""
    terms = np.zeros(9, np.int64)
    terms[matches.PLAYERS], terms[matches.DUELS] = KINDS[kind], kind == "duel"
    terms[matches.SENAS], terms[matches.BAITING] = hands.SENAS_SHARE.get(kind, 0), baiting
    return terms


def training_terms(kind: str, *, remembers: bool) -> Table:
    """Every score and option comes up, and so does a turn with no memory."""
    terms = plain_terms(kind)
    terms[matches.TO_THIRTY] = 100 if kind in ("6p", "duel") else 20
    terms[matches.UNDER_WAY] = 80 if kind == "duel" else 20
    terms[matches.FLOR], terms[matches.STANDING_IN] = 15, 35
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
    """Plays a batch of matches a hand at a time, against styles drawn by their `shares`."""

    def __init__(
        self, kind: str, seed: int, batch: int, terms: Table, shares: Sequence[float]
    ) -> None:
        self._kind, self._rng = kind, np.random.default_rng([seed, KINDS[kind]])
        self._terms, self._shares = terms, shares
        self._inputs, critic_inputs = hands.input_counts(kind)
        is_game = shares[s.NEMESIS] > 0
        size = batch * _MOST_CHOICES_IN_A_HAND
        self.actor = Network((self._inputs, *ACTOR_SIZES), size, self._rng, is_player=is_game)
        self.critic = Network((critic_inputs, *CRITIC_SIZES), size, self._rng)
        self.nemesis = self.actor
        self._rival = Network((self._inputs, *ACTOR_SIZES), batch, self._rng)
        self._rows = np.zeros((batch, s.ROW_WIDTH), np.int64)
        self._marks = np.zeros((size, MAX_MARKS, 2), np.float32)
        self._notes = np.zeros((size, 5), np.int64)
        self._rival_marks, self._rival_notes = (
            self._marks[:batch].copy(),
            self._notes[:batch].copy(),
        )
        self._stakes = np.zeros((size, 4), np.float32)
        self._odds = np.zeros((size, 3, MOVES), np.float32)
        self._outputs, self._slopes = np.zeros((2, size, 2 * MOVES), np.float32)
        self._results = np.zeros(batch, np.float32)
        self._outcomes, self._worths = scores.no_outcomes(), scores.point_worths()
        self.chances = np.stack([scores.guessed_chances()] * 2)
        self.baits = scores.Baits()
        self._batches = 0

    def start_from(self, policy: Policy) -> None:
        self.actor.take_weights(self._fitting(policy))
        self.chances = policy["chances"]

    def part_from_nemesis(self) -> None:
        """Until now the policy was its own nemesis. From now on a copy of it is."""
        sizes = (self._inputs, *ACTOR_SIZES)
        self.nemesis = Network(sizes, len(self._notes), self._rng, is_player=True)
        self.nemesis.take_weights(self.actor.weights)

    def fix_rival(self, policy: Policy) -> None:
        self._rival.take_weights(self._fitting(policy))

    def _fitting(self, policy: Policy) -> Policy:
        if len(policy["inputs"]) > self._inputs:
            raise ArenaError(f"that policy sees more than one for {self._kind} hands can")
        return policy

    def step(self, rate: float, temperature: float) -> None:
        """Play one hand of each match, and learn from them."""
        actor, critic = self.actor, self.critic
        done = self._play(in_earnest=False)
        values = critic.forward(self._marks, np.arange(done))
        value_slopes = np.zeros_like(values)
        hands.regrets(
            self._rows,
            self._notes[:done],
            self._stakes,
            self._odds,
            self._results,
            self._outputs,
            self._slopes,
            values,
            value_slopes,
            temperature,
        )
        actor.climb(self._marks, self._slopes, rate)
        critic.climb(self._marks, value_slopes, rate)
        if self.nemesis is not actor:
            self.nemesis.climb(self._marks, self._slopes, _NEMESIS_HASTE * rate)
        self._batches += 1
        if self._batches % _BATCHES_PER_SOLVE == 0:
            # Older hands were played worse, so they fade.
            kept = 1 - 3 / (3 + self._batches // _BATCHES_PER_SOLVE)
            self.baits.solve(kept)
            if self._shares[s.NEMESIS]:
                self.chances = scores.solved_chances(self._outcomes)
                self._outcomes *= kept

    def matches_won(self, each: int) -> int:
        """Without learning, of the first `each` matches in every row."""
        rows, played, won = self._rows, np.zeros(len(self._rows), np.int64), 0
        while (counted := played < each).any():
            self._play(in_earnest=True)
            self.actor.forget()
            needs = rows[:, t.NEED : t.NEED + 2]
            ended = counted & (needs.min(axis=1) == 0)
            won += int((ended & (needs.argmin(axis=1) == rows[:, s.OWN_SIDE])).sum())
            played += ended
        return won

    def _play(self, *, in_earnest: bool) -> int:
        """Returns how many choices the learner made. In earnest, it makes them as `hard` would."""
        rows, actor, rival, batch = self._rows, self.actor, self._rival, len(self._rows)
        rows[:, s.LUCK] = self._rng.integers(1, s.LUCK_MODULUS, batch)
        matches.deal(rows, self._terms, self._rng.choice(s.STYLES, batch, p=self._shares))
        beliefs, done = np.ones((batch, 2), np.float32), 0
        while True:
            end, asked = hands.advance(
                rows,
                self._marks,
                self._notes,
                self._rival_marks,
                self._rival_notes,
                self._stakes,
                beliefs,
                self.chances,
                self._worths,
                done,
            )
            if end == done and not asked:
                break
            new, done = slice(done, end), end
            notes, outputs, picks = self._notes[new], self._outputs[new], np.arange(new.start, end)
            if self.nemesis is not actor:
                theirs = notes[:, hands.IS_RIVAL] == 1
                outputs[theirs] = self.nemesis.forward(self._marks, picks[theirs])
                picks = picks[~theirs]
            self._outputs[picks] = actor.forward(self._marks, picks)
            if in_earnest:
                hands.choose_in_earnest(rows, notes, outputs)
            else:
                hands.choose(rows, notes, outputs, self._odds[new], beliefs)
            if asked:
                logits = rival.forward(self._rival_marks, np.arange(asked))
                hands.choose_in_earnest(rows, self._rival_notes[:asked], logits)
                rival.forget()
        prices = self.baits.prices
        reputes, gains = np.zeros((2, batch, len(prices)), np.float32), np.zeros(batch, np.float32)
        matches.close(
            rows, self.chances, self._worths, prices, self._outcomes, reputes, gains, self._results
        )
        self.baits.count(reputes[0], reputes[1], gains)
        return done

    def policy(self) -> dict[str, Floats]:
        """What `hard` needs to play."""
        weights = self.actor.average if self._shares[s.NEMESIS] else self.actor.weights
        return {**weights, "chances": self.chances, "worths": self._worths}
