"""The linear game as a PettingZoo `ParallelEnv`."""

import dataclasses
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import conversions

from pursuit_env.linear.rules import WINDOW, LinearRules, evader_score

if TYPE_CHECKING:
    from pursuit_env.display import Window

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, int]]


class LinearEnv(ParallelEnv):
    """A blind evader emits a bit on each step, and the others guess it. See `docs/linear-game.md`."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "linear_pursuit_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 60,
        "is_parallelizable": True,
    }

    def __init__(
        self, rules: LinearRules | None = None, *, render_mode: str | None = None, **options: Any
    ) -> None:
        """`options` are fields of `LinearRules`, and override those of `rules`."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'human', 'rgb_array' or None, not {render_mode!r}")
        self.rules = dataclasses.replace(rules or LinearRules(), **options)
        self.render_mode = render_mode
        self.possible_agents = list(self.rules.agents)
        self.agents: list[str] = []
        self.observation_spaces = {agent: spaces.Box(0.0, 1.0, (WINDOW,)) for agent in self.possible_agents}
        self.action_spaces: dict[str, spaces.Space] = {
            agent: spaces.Discrete(2) for agent in self.possible_agents
        }
        self.state_space = spaces.Box(0.0, 1.0, (WINDOW + self.rules.players,))
        self._played = bytearray()
        self._latest = np.zeros(WINDOW, np.float32)
        # For each agent, how often its bit was the evader's, so the evader's own count is the step.
        self._correct: list[int] = []
        self._window: Window | None = None

    @property
    def max_cycles(self) -> int:
        return self.rules.max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        self.rules = dataclasses.replace(self.rules, max_cycles=steps)

    @property
    def bits(self) -> NDArray[np.uint8]:
        """The match so far, as `[agent, step]`."""
        return np.array(self._played, np.uint8).reshape(-1, self.rules.players).T

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start a match. Nothing in the game is random, so the seed has no effect."""
        self.agents = self.possible_agents.copy()
        self._played, self._correct = bytearray(), [0] * len(self.agents)
        self._latest[:] = 0
        return self._report()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        agents = self.agents
        if not agents:
            cause = "after the match ended; call reset()" if self._correct else "before the first reset()"
            raise RuntimeError(f"step() was called {cause}")
        bits = self._read(actions)
        self._played.extend(bits)
        self._correct = [count + (bit == bits[0]) for count, bit in zip(self._correct, bits, strict=True)]
        self._latest[1:], self._latest[0] = self._latest[:-1], bits[0]
        rewards, over = dict.fromkeys(agents, 0.0), self._correct[0] >= self.max_cycles
        if over:
            scores = self.rules.predictor_score(self._correct[1:]).tolist()
            rewards, self.agents = dict(zip(agents, [evader_score(*scores), *scores], strict=True)), []
        observations, infos = self._report()
        return observations, rewards, dict.fromkeys(agents, over), dict.fromkeys(agents, False), infos

    def state(self) -> NDArray[np.float32]:
        """The latest bits, then the step and each predictor's correct guesses as shares of a whole match."""
        self._require_reset("state")
        return np.concatenate([self._latest, np.divide(self._correct, self.max_cycles)], dtype=np.float32)

    def render(self) -> NDArray[np.uint8] | None:
        """An RGB picture in `rgb_array` mode. In `human` mode `reset` and `step` draw to a window."""
        if self.render_mode is None:
            logger.warn("render() does nothing unless the environment is made with a render_mode")
            return None
        self._require_reset("render")
        from pursuit_env.linear import strips

        if self.render_mode == "rgb_array":
            return strips.picture(self.rules, self.bits)
        self._window = self._window or strips.window()
        if not self._window.closed:
            # The result stays for a second, or the next `reset` would wipe it unread.
            fps = self.metadata["render_fps"]
            self._window.show(strips.picture(self.rules, self.bits), fps, frames=1 if self.agents else fps)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def _require_reset(self, method: str) -> None:
        if not self._correct:
            raise RuntimeError(f"{method}() was called before the first reset()")

    def _read(self, actions: Mapping[str, Any]) -> list[int]:
        if actions.keys() != self.action_spaces.keys():
            raise ValueError(f"give an action for each of {self.agents}, not for {list(actions)}")
        bits = []
        for agent in self.agents:
            try:
                bits.append((0, 1).index(operator.index(actions[agent])))
            except (TypeError, ValueError):
                raise ValueError(f"{agent} cannot take action {actions[agent]!r}: give 0 or 1") from None
        return bits

    def _report(self) -> tuple[Observations, Infos]:
        if self.render_mode == "human":
            self.render()
        evader, *predictors = self.possible_agents
        observations = {evader: np.zeros(WINDOW, np.float32)} | {
            agent: self._latest.copy() for agent in predictors
        }
        # The evader is blind, so its info says nothing of the others either.
        step, *correct = self._correct
        return observations, {
            agent: {"turn": step, "correct": count}
            for agent, count in zip(self.possible_agents, [0, *correct], strict=True)
        }


parallel_env = LinearEnv


def env(rules: LinearRules | None = None, **options: Any) -> AECEnv:
    """The same game in PettingZoo's agent-by-agent form."""
    return conversions.parallel_to_aec(LinearEnv(rules, **options))
