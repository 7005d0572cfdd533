"""Extended pursuit as a PettingZoo `ParallelEnv`."""

import dataclasses
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import conversions

from pursuit_env.actions import Action, action_space
from pursuit_env.history import Log
from pursuit_env.layout import RUNNING, TIMEOUT
from pursuit_env.observations import Observation, observation_space
from pursuit_env.rewards import Shaping, checked_shaping, payoffs, shaped_step
from pursuit_env.rules import Rules
from pursuit_env.starts import Seed, checked_starts, random_starts
from pursuit_env.worlds import Worlds

if TYPE_CHECKING:
    from pursuit_env.viewer.picture import Renderer

Observations = dict[str, Observation]
Infos = dict[str, dict[str, int]]


class PursuitEnv(ParallelEnv):
    """A pack of predators and one prey on a walled grid. See `docs/environment.md`."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "extended_pursuit_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 20,
        "is_parallelizable": True,
    }

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        shaping: Shaping | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        """`options` are fields of `Rules`, and override those of `rules`."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'human', 'rgb_array' or None, not {render_mode!r}")
        rules = dataclasses.replace(rules or Rules(), **options)
        self.render_mode, self.shaping = render_mode, checked_shaping(shaping)
        self.possible_agents = list(rules.agents)
        self.agents: list[str] = []
        self.observation_spaces = {agent: observation_space(rules) for agent in rules.agents}
        self.action_spaces = {agent: action_space(rules, agent) for agent in rules.agents}
        self.state_space = spaces.Box(
            -1.0, 1.0, (spaces.flatdim(observation_space(rules)) * len(rules.agents),)
        )
        self.worlds = Worlds(rules, 1)
        self._actions = np.zeros((1, *self.worlds.choices.shape), np.int64)
        self._payoffs = payoffs(rules)
        self._rng: np.random.Generator | None = None
        self.log: Log | None = None
        self._renderer: Renderer | None = None

    @property
    def rules(self) -> Rules:
        return self.worlds.rules

    @property
    def max_cycles(self) -> int:
        return self.rules.max_cycles

    @max_cycles.setter
    def max_cycles(self, turns: int) -> None:
        self.worlds.rules = dataclasses.replace(self.rules, max_cycles=turns)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(
        self, seed: Seed = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start a match. `options={"predators": [(x, y), ...]}` places the pack."""
        placed = (options or {}).get("predators")
        starts = None if placed is None else checked_starts(placed, self.rules)
        # Made here and not in `__init__`, so that unseeded copies of one environment diverge.
        if seed is not None or self._rng is None:
            self._rng = np.random.default_rng(seed)
        if starts is None:
            starts = random_starts(self.rules, self._rng)
        self.worlds.place(np.zeros(1, np.int64), starts[None])
        self.agents = self.possible_agents.copy()
        self.log = Log(starts)
        return self._report(RUNNING)

    def step(
        self, actions: Mapping[str, Action]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        agents = self.agents
        if not agents or self.log is None:
            cause = "before the first reset()" if self._rng is None else "after the match ended; call reset()"
            raise RuntimeError(f"step() was called {cause}")
        self._read(actions)
        bonus = shaped_step(self.worlds, self._actions, self.shaping)
        self.log.turns.append(self._actions.tobytes())
        outcome = self.worlds.outcomes.item()
        paid = self._payoffs[outcome] if bonus is None else self._payoffs[outcome] + bonus[0]
        rewards = dict(zip(agents, paid.tolist(), strict=False))
        if outcome != RUNNING:
            self.agents = []
        observations, infos = self._report(outcome)
        terminations = dict.fromkeys(agents, outcome not in (RUNNING, TIMEOUT))
        return observations, rewards, terminations, dict.fromkeys(agents, outcome == TIMEOUT), infos

    def state(self) -> NDArray[np.float32]:
        """Every agent's observation, end to end. Together they hold all of the world."""
        if self._rng is None:
            raise RuntimeError("state() was called before the first reset()")
        return self.worlds.observe().ravel()

    def render(self) -> NDArray[np.uint8] | None:
        """An RGB picture in `rgb_array` mode. In `human` mode `reset` and `step` draw to a window."""
        if self.render_mode is None:
            logger.warn("render() does nothing unless the environment is made with a render_mode")
            return None
        if self.log is None:
            raise RuntimeError("render() was called before the first reset()")
        if self._renderer is None:
            from pursuit_env.viewer.picture import Renderer

            self._renderer = Renderer()
        if self.render_mode == "rgb_array":
            return self._renderer.draw(self.rules, self.log)
        self._renderer.show(self.rules, self.log, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.window.close()
            self._renderer = None

    def _read(self, actions: Mapping[str, Any]) -> None:
        if actions.keys() != self.action_spaces.keys():
            missing = [agent for agent in self.agents if agent not in actions]
            unknown = [agent for agent in actions if agent not in self.agents]
            raise ValueError(
                f"no action for {missing[0]}" if missing else f"there is no agent {unknown[0]!r}"
            )
        parts = self._actions.shape[2]
        try:
            for number, agent in enumerate(self.agents):
                if parts == 1 or agent == self.agents[-1]:
                    self._actions[0, number, 0] = operator.index(actions[agent])
                else:
                    self._actions[0, number] = np.fromiter(map(operator.index, actions[agent]), int).reshape(
                        parts
                    )
        except (TypeError, ValueError, OverflowError):
            raise ValueError(
                f"{agent} cannot take action {actions[agent]!r}: it is not in {self.action_spaces[agent]}"
            ) from None

    def _report(self, outcome: int) -> tuple[Observations, Infos]:
        if self.render_mode == "human":
            self.render()
        agents, turn = self.possible_agents, self.worlds.turns.item()
        infos = {agent: {"turn": turn, "outcome": outcome} for agent in agents}
        return dict(zip(agents, self.worlds.observe()[0], strict=False)), infos


parallel_env = PursuitEnv


def env(rules: Rules | None = None, **options: Any) -> AECEnv:
    """The same world in PettingZoo's agent-by-agent form."""
    return conversions.parallel_to_aec(PursuitEnv(rules, **options))
