"""The PettingZoo environment."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from arena.games import State, View
from arena.training.encoding import EDITION, Observation, action_at, encoder_of
from arena.training.episodes import RENDER_MODES, Episodes, as_text, not_begun


class EverySeat(AECEnv[str, Observation, Any]):
    """`player_0` has seat 0. It makes its own checks, as PettingZoo's wrappers slow every step."""

    def __init__(self, variant: str, episode: str, render_mode: str | None) -> None:
        self._episodes = episodes = Episodes(variant, episode, render_mode)
        self._name = episodes.variant.name
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{self._name}_v{EDITION}",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self._seats = {f"player_{seat}": seat for seat in range(episodes.variant.players)}
        self.possible_agents = list(self._seats)
        self.agents = []
        self.observation_spaces = {agent: episodes.observation_space() for agent in self._seats}
        self.action_spaces = {agent: episodes.action_space() for agent in self._seats}
        self._rng = Random()
        self._state: State | None = None
        self._is_over = True

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        state = self._episodes.begin(self._rng, options.get("score") if options else None)
        assert state.to_act is not None
        self._state, self._is_over = state, False
        self.agents = agents = self.possible_agents.copy()
        self.agent_selection = agents[state.to_act]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {} for agent in agents}

    def view(self, agent: str) -> View:
        """What the agent's observation is made from."""
        if self._state is None:
            raise not_begun()
        return self._state.view(self._seats[agent])

    def observe(self, agent: str) -> Observation:
        if self._state is None:
            raise not_begun()
        seat = self._seats[agent]
        return encoder_of(self._name, seat)(self._state.view(seat))

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise not_begun()
        agent = self.agent_selection
        observation = self.observe(agent) if observe else None
        return observation, self._cumulative_rewards[agent], self._is_over, False, self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        if self._state is None:
            raise not_begun()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def step(self, action: Any) -> None:
        state, episodes = self._state, self._episodes
        if state is None or not self.agents:
            raise not_begun()
        if self._is_over:
            self._was_dead_step(action)
            return
        chosen = action_at(episodes.actions, action)
        if chosen not in state.legal_actions():
            self.infos[self.agent_selection] = {"illegal": str(state.refusal(chosen))}
            self._end(episodes.forfeit(self._seats[self.agent_selection]))
            return
        state.apply(chosen)
        while state.to_act is None:
            if episodes.is_one_hand or state.winner is not None:
                self._end(episodes.rewards(state))
                return
            state.deal(state.shuffled_deal(self._rng))
        self.agent_selection = self.possible_agents[state.to_act]

    def render(self) -> str | None:
        if self._state is None:
            raise not_begun()
        return as_text(self._state) if self.render_mode else None

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _end(self, by_side: Sequence[float]) -> None:
        side_of = self._episodes.variant.side_of
        self.rewards = {agent: by_side[side_of(seat)] for agent, seat in self._seats.items()}
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, True)
        self._is_over = True
