"""One thread's matches: it plays a hand of each, and works out what the networks should learn."""

from collections.abc import Sequence

import numpy as np

from arena_bots.truco import table as t
from arena_bots.truco.features import MAX_MARKS
from arena_bots.truco.table import HABITS, MOVES, Floats, Table
from arena_bots.truco.training import hands, learning, matches, scores
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.network import Gradient, Network, Sitting

_MOST_CHOICES_IN_A_HAND = 44


class Batch:
    """`players` are the policy and its nemesis, or the policy alone if it plays itself.

    The `onlooker` is shown every choice: it is the critic, or the pupil of a blend.
    """

    def __init__(
        self,
        players: Sequence[Network],
        onlooker: Network,
        rival: Network,
        size: int,
        terms: Table,
        shares: Sequence[float],
        rng: np.random.Generator,
    ) -> None:
        self._terms, self._shares, self._rng = terms, shares, rng
        choices = size * _MOST_CHOICES_IN_A_HAND
        self._players = [Sitting(player.weights, choices, rng) for player in players]
        self._recent = Sitting(players[0].recent, choices, rng)
        self._onlooker = Sitting(onlooker.weights, choices, rng)
        self._rival = Sitting(rival.weights, size, rng)
        self._rows = np.zeros((size, s.ROW_WIDTH), np.int64)
        self._marks = np.zeros((choices, MAX_MARKS, 2), np.float32)
        self._notes = np.zeros((choices, 5), np.int64)
        self._rival_marks, self._rival_notes = self._marks[:size].copy(), self._notes[:size].copy()
        self._stakes = np.zeros((choices, 5), np.float32)
        self._odds = np.zeros((choices, 4, MOVES), np.float32)
        self._outputs, self._slopes = np.zeros((2, choices, 2 * MOVES), np.float32)
        self._beliefs, self._results = np.zeros((2, size, 2), np.float32)
        self._worths = scores.point_worths()
        self.outcomes = scores.no_outcomes()
        self.reputes = np.zeros((2, size, HABITS + 1), np.float32)
        self.gains = np.zeros(size, np.float32)

    def gradients(self, chances: Floats, prices: Floats, temperature: float) -> list[Gradient]:
        """Play a hand of each match. Returns the critic's gradient, and then each player's."""
        done = self._play(chances, prices, in_earnest=False)
        values = self._onlooker.forward(self._marks, np.arange(done))
        value_slopes = np.zeros_like(values)
        learning.regrets(
            self._rows,
            self._notes[:done],
            self._stakes,
            self._odds,
            self._results,
            self._outputs,
            self._drifts(done),
            self._slopes,
            values,
            value_slopes,
            temperature,
        )
        return [
            self._onlooker.gradient(self._marks, value_slopes),
            *(player.gradient(self._marks, self._slopes) for player in self._players),
        ]

    def _drifts(self, done: int) -> Floats:
        """How far the policy's logits are from its recent ones, if its rival learns as well."""
        drifts = np.zeros_like(self._outputs[:done])
        if self._shares[s.NEMESIS]:
            picks = np.flatnonzero(self._notes[:done, hands.IS_RIVAL] % len(self._players) == 0)
            drifts[picks] = self._outputs[picks] - self._recent.forward(self._marks, picks)
            self._recent.forget()
        return drifts

    def lesson(self, chances: Floats, prices: Floats) -> Gradient:
        """Play a hand of each match. Returns the gradient for a pupil to play the same."""
        done = self._play(chances, prices, in_earnest=False)
        outputs = self._onlooker.forward(self._marks, np.arange(done))
        notes = self._notes[:done]
        learning.lessons(notes, self._stakes, self._odds, self._outputs, outputs, self._slopes)
        return self._onlooker.gradient(self._marks, self._slopes)

    def matches_won(self, chances: Floats, prices: Floats, each: int) -> int:
        """Without learning, of the first `each` matches in every row."""
        rows, played, won = self._rows, np.zeros(len(self._rows), np.int64), 0
        while (counted := played < each).any():
            self._play(chances, prices, in_earnest=True)
            needs = rows[:, t.NEED : t.NEED + 2]
            ended = counted & (needs.min(axis=1) == 0)
            won += int((ended & (needs.argmin(axis=1) == rows[:, s.OWN_SIDE])).sum())
            played += ended
        return won

    def _play(self, chances: Floats, prices: Floats, *, in_earnest: bool) -> int:
        """Returns how many choices the players made. In earnest, they choose as `hard` would."""
        rows, beliefs, done = self._rows, self._beliefs, 0
        rows[:, s.LUCK] = self._rng.integers(1, s.LUCK_MODULUS, len(rows))
        matches.deal(rows, self._terms, self._rng.choice(s.STYLES, len(rows), p=self._shares))
        beliefs[:], self.reputes[:], self.gains[:] = 1, 0, 0
        for player in self._players:
            player.forget()
        while True:
            end, asked = hands.advance(
                rows,
                self._marks,
                self._notes,
                self._rival_marks,
                self._rival_notes,
                self._stakes,
                beliefs,
                chances,
                self._worths,
                done,
            )
            if end == done and not asked:
                break
            self._choose(slice(done, end), in_earnest)
            done = end
            if asked:
                logits = self._rival.forward(self._rival_marks, np.arange(asked))
                hands.choose_in_earnest(rows, self._rival_notes[:asked], logits)
                self._rival.forget()
        matches.close(
            rows,
            chances,
            self._worths,
            prices,
            beliefs,
            self.outcomes,
            self.reputes,
            self.gains,
            self._results,
        )
        return done

    def _choose(self, new: slice, in_earnest: bool) -> None:
        notes, outputs = self._notes[new], self._outputs[new]
        whose = notes[:, hands.IS_RIVAL] % len(self._players)
        for number, player in enumerate(self._players):
            picks = new.start + np.flatnonzero(whose == number)
            self._outputs[picks] = player.forward(self._marks, picks)
        if in_earnest:
            hands.choose_in_earnest(self._rows, notes, outputs)
        else:
            stakes, odds = self._stakes[new], self._odds[new]
            hands.choose(self._rows, notes, stakes, outputs, odds, self._beliefs)
