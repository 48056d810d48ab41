"""The Gymnasium environment."""

from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.games import State, View
from arena.protocol.messages import Ending, HandEnd, MatchEnd
from arena.referee.match import Player, new_id, outcome_of, turn_for
from arena.training.encoding import EDITION, Observation, action_at, encode
from arena.training.episodes import RENDER_MODES, Episodes, as_text, not_begun
from arena.training.opponents import Given, Opponent

# So long that a bot which watches the clock plays alike on any machine.
_TIME_LEFT_MS = 60_000


class OneSeat(gymnasium.Env[Observation, Any]):
    """The learner's seat is drawn for each episode, and bots play the others."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        variant: str,
        opponent: Given,
        partner: Given | None,
        episode: str,
        render_mode: str | None,
    ) -> None:
        self._episodes = episodes = Episodes(variant, episode, render_mode)
        self._variant = chosen = episodes.variant
        if partner is not None and chosen.sides == chosen.players:
            raise ArenaError(f"there are no partners in {chosen.name}")
        self._rival = Opponent(opponent, chosen)
        self._partner = self._rival if partner is None else Opponent(partner, chosen)
        self.render_mode = render_mode
        self.observation_space = episodes.observation_space()
        self.action_space = episodes.action_space()
        given = {"variant": variant, "opponent": opponent, "partner": partner, "episode": episode}
        self.spec = EnvSpec(
            f"naipes/{chosen.name}-v{EDITION}",
            entry_point="arena.training:gym_env",
            kwargs={**given, "render_mode": render_mode},
        )
        self._rng = Random()
        self._state: State | None = None
        self._is_over = True
        self._seat = 0
        self._match_id = ""
        self._players: list[Player] = []
        self._bots: dict[int, Opponent] = {}
        self._earlier: dict[int, tuple[View, ...]] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._end("cancelled")
        self._rng.seed(int(self.np_random.integers(2**63)))
        # An episode that ends before the learner's first turn has no step to be told in.
        while self._is_over:
            self._play_others(self._begin((options or {}).get("score")))
        return encode(self.view()), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state, episodes = self._state, self._episodes
        if state is None or self._is_over:
            raise not_begun()
        chosen, side = action_at(episodes.actions, action), self._variant.side_of(self._seat)
        if chosen not in state.legal_actions():
            self._end("left")
            info = {"illegal": str(state.refusal(chosen))}
            return encode(self.view()), episodes.forfeit(self._seat)[side], True, False, info
        state.apply(chosen)
        self._play_others(state)
        reward = episodes.rewards(state)[side] if self._is_over else 0.0
        return encode(self.view()), reward, self._is_over, False, {}

    def view(self) -> View:
        """What the learner's observation is made from."""
        if self._state is None:
            raise not_begun()
        return self._state.view(self._seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """The observation's mask, under the name by which sb3-contrib asks for it."""
        return encode(self.view())["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        if self._state is None:
            raise not_begun()
        return as_text(self._state) if self.render_mode else None

    def close(self) -> None:
        self._end("cancelled")
        self._rival.close()
        self._partner.close()

    def _begin(self, score: list[int] | None) -> State:
        variant, rng = self._variant, self._rng
        self._state = self._episodes.begin(rng, score)
        self._seat, self._match_id = rng.randrange(variant.players), new_id()
        own = variant.side_of(self._seat)
        self._bots = {
            seat: self._partner if variant.side_of(seat) == own else self._rival
            for seat in range(variant.players)
            if seat != self._seat
        }
        names = [
            self._bots[s].name if s in self._bots else "learner" for s in range(variant.players)
        ]
        self._players = [Player(id=name, name=name, luck=rng.getrandbits(53)) for name in names]
        self._earlier = dict.fromkeys(self._bots, ())
        self._is_over = False
        return self._state

    def _play_others(self, state: State) -> None:
        """Until the learner is to act, or the episode is over."""
        try:
            while not self._is_over and state.to_act != self._seat:
                if state.to_act is None:
                    self._end_hand(state)
                else:
                    turn = turn_for(state, self._match_id, self._players, _TIME_LEFT_MS)
                    if earlier := self._earlier[state.to_act]:
                        turn = replace(turn, earlier=earlier)
                    self._bots[state.to_act].play(turn, state)
        except BaseException:
            # Or the learner's next step would be taken for the seat that failed.
            self._end("cancelled")
            raise

    def _end_hand(self, state: State) -> None:
        for seat, bot in self._bots.items():
            if bot.listens:
                bot.tell(HandEnd(self._match_id, seat, state.view(seat)))
            if bot.recalls:
                self._earlier[seat] += (state.view(seat),)
        if state.winner is not None:
            self._end("played")
        elif self._episodes.is_one_hand:
            self._end("cancelled")
        else:
            state.deal(state.shuffled_deal(self._rng))

    def _end(self, ended: Ending) -> None:
        """The bots hear of every end, so that they can forget the match."""
        if self._state is None or self._is_over:
            return
        self._is_over = True
        left = self._seat if ended == "left" else None
        for seat, bot in self._bots.items():
            if bot.listens:
                end = outcome_of(self._state, ended, left)
                bot.tell(
                    MatchEnd(self._match_id, seat, ended, end.score, end.winner, end.places, left)
                )
