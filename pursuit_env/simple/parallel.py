"""Simple pursuit as a PettingZoo `ParallelEnv`."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import conversions

from pursuit_env.rules import Outcome, Rules
from pursuit_env.simple import world
from pursuit_env.simple.rules import AGENTS, PREDATORS, TACKS, SimpleRules
from pursuit_env.starts import checked_starts

if TYPE_CHECKING:
    from pursuit_env.display import Window

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, int]]


class SimpleEnv(ParallelEnv):
    """Four predators on a torus. The prey is part of the world. See `docs/simple-pursuit.md`.

    Attributes:
        xs, ys: Where the predators stand, and then the prey.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "simple_pursuit_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 10,
        "is_parallelizable": True,
    }

    def __init__(
        self, rules: SimpleRules | None = None, *, render_mode: str | None = None, **options: Any
    ) -> None:
        """`options` are fields of `SimpleRules`, and override those of `rules`."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'human', 'rgb_array' or None, not {render_mode!r}")
        self.rules, self.render_mode = dataclasses.replace(rules or SimpleRules(), **options), render_mode
        self.possible_agents, self.agents = list(AGENTS), list[str]()
        self.observation_spaces = {agent: spaces.Box(-1.0, 1.0, (3,)) for agent in AGENTS}
        self.action_spaces: dict[str, spaces.Space] = {agent: spaces.Discrete(len(TACKS)) for agent in AGENTS}
        self.state_space = spaces.Box(-1.0, 1.0, (3 * PREDATORS + 1,))
        self.xs, self.ys, self._prey_tacks = list[int](), list[int](), list[int]()
        self.turn, self.outcome = 0, Outcome.RUNNING
        self._rng: np.random.Generator | None = None
        self.window: Window | None = None

    @property
    def max_cycles(self) -> int:
        """A change applies from the next `reset`."""
        return self.rules.max_cycles

    @max_cycles.setter
    def max_cycles(self, turns: int) -> None:
        self.rules = dataclasses.replace(self.rules, max_cycles=turns)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start a match. `options={"predators": [(x, y), ...]}` places the pack."""
        placed = (options or {}).get("predators")
        cells = None if placed is None else checked_starts(placed, Rules(size=self.rules.size))
        if (
            cells is not None
            and self.rules.variant == "blocking"
            and len(np.unique(cells, axis=0)) < PREDATORS
        ):
            raise ValueError("predators that block each other cannot start on the same cell")
        if seed is not None or self._rng is None:
            self._rng = np.random.default_rng(seed)
        start, prey_tacks = world.draw_match(self.rules, self._rng)
        if cells is not None:
            start[:, :PREDATORS] = cells.T
        (self.xs, self.ys), self._prey_tacks = start.tolist(), prey_tacks.tolist()
        self.agents, self.turn, self.outcome = list(AGENTS), 0, Outcome.RUNNING
        return self._report()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("step() was called with no match in progress; call reset()")
        if actions.keys() != set(AGENTS):
            raise ValueError(f"give an action for each of {self.agents}, not for {list(actions)}")
        for agent, action in actions.items():
            if action not in self.action_spaces[agent]:
                raise ValueError(
                    f"{agent} cannot take action {action!r}: it is not in {self.action_spaces[agent]}"
                )
        tacks, size, limit = [int(actions[agent]) for agent in AGENTS], self.rules.size, len(self._prey_tacks)
        blocking, simultaneous = self.rules.variant == "blocking", self.rules.simultaneous
        world.advance(self.xs, self.ys, tacks, self._prey_tacks[self.turn], size, blocking, simultaneous)
        self.turn += 1
        captured, reward = world.judge(self.xs, self.ys, size, limit, self.turn == limit)
        if captured or self.turn == limit:
            self.agents, self.outcome = [], Outcome.CAPTURED if captured else Outcome.TIMEOUT
        observations, infos = self._report()
        terminations, truncations = (
            dict.fromkeys(AGENTS, x) for x in (captured, self.outcome == Outcome.TIMEOUT)
        )
        return observations, dict.fromkeys(AGENTS, reward), terminations, truncations, infos

    def state(self) -> NDArray[np.float32]:
        """The observations end to end, then the share of the turns that is left."""
        return np.append(self._observe(), np.float32(1 - self.turn / len(self._prey_tacks)))

    def render(self) -> NDArray[np.uint8] | None:
        """An RGB picture in `rgb_array` mode. In `human` mode `reset` and `step` draw to a window."""
        if self.render_mode is None:
            logger.warn("render() does nothing unless the environment is made with a render_mode")
            return None
        from pursuit_env.simple import picture

        self._require_reset()
        if self.window and self.window.closed:
            return None
        pixels = picture.draw(self.rules, self.xs, self.ys, self.turn, self.outcome)
        if self.render_mode == "rgb_array":
            return pixels
        self.window, fps = self.window or picture.window(), self.metadata["render_fps"]
        self.window.show(pixels, fps, frames=1 if self.agents else fps)
        return None

    def close(self) -> None:
        if self.window:
            self.window.close()
        self.window = None

    def _require_reset(self) -> None:
        if not self.xs:
            raise RuntimeError("there is no match before the first reset()")

    def _observe(self) -> NDArray[np.float32]:
        self._require_reset()
        size, sensing = self.rules.size, self.rules.variant == "sensing"
        seen = [world.perceive(self.xs, self.ys, agent, size, sensing) for agent in range(PREDATORS)]
        return np.divide(seen, (size // 2, size // 2, 1), dtype=np.float32)

    def _report(self) -> tuple[Observations, Infos]:
        if self.render_mode == "human":
            self.render()
        infos = {agent: {"turn": self.turn, "outcome": int(self.outcome)} for agent in AGENTS}
        return dict(zip(AGENTS, self._observe(), strict=True)), infos


parallel_env = SimpleEnv


def env(rules: SimpleRules | None = None, **options: Any) -> AECEnv:
    """The same world in PettingZoo's agent-by-agent form."""
    return conversions.parallel_to_aec(SimpleEnv(rules, **options))
