"""Native vector stepping for Stable-Baselines3, which has a vector interface of its own."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from pursuit_env.vector import TeamVectorEnv


class TeamVecEnv(VecEnv):
    """A `TeamVectorEnv` with the same arguments. Infos are empty until a match ends."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.env = TeamVectorEnv(*arguments, **options, autoreset_mode=AutoresetMode.SAME_STEP)
        super().__init__(self.env.num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> VecEnvObs:
        observations, _ = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, _, report = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for number in np.flatnonzero(ended):
            infos[number] = {key: int(report["final_info"][key][number]) for key in ("turn", "outcome")}
            infos[number]["terminal_observation"] = report["final_obs"][number]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError("the worlds share one environment; set the attribute on `env`")

    def env_method(self, method_name: str, *arguments: Any, **options: Any) -> list[Any]:
        raise NotImplementedError("the worlds share one environment; call the method on `env`")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
