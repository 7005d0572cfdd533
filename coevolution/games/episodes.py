"""Playing policies through any PettingZoo `ParallelEnv`, in this process or in several."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pettingzoo import ParallelEnv

Job = TypeVar("Job")
Result = TypeVar("Result")

_FEWEST_JOBS_FOR_A_PROCESS = 100


@dataclass(frozen=True, kw_only=True)
class Episode:
    """A finished episode: each agent's summed rewards and last info, and how many steps it took."""

    returns: Mapping[str, float]
    infos: Mapping[str, Mapping[str, Any]]
    steps: int


def play_episode(
    env: ParallelEnv,
    policies: Mapping[str, Callable[[Any], Any]],
    *,
    seed: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Episode:
    observations, infos = env.reset(seed=seed, options=options)
    returns, last_infos, steps = dict.fromkeys(env.possible_agents, 0.0), dict(infos), 0
    while env.agents:
        observations, rewards, _, _, infos = env.step(
            {agent: policies[agent](observations[agent]) for agent in env.agents}
        )
        for agent, reward in rewards.items():
            returns[agent] += float(reward)
        last_infos |= infos
        steps += 1
    return Episode(returns=returns, infos=last_infos, steps=steps)


def in_processes(
    work: Callable[[Sequence[Job]], list[Result]], jobs: Sequence[Job], workers: int
) -> list[Result]:
    """`work(jobs)`, shared among freshly spawned processes that are kept for the next call."""
    workers = min(workers, len(jobs) // _FEWEST_JOBS_FOR_A_PROCESS)
    if workers <= 1:
        return work(jobs)
    import joblib  # Slow to import, and the default engine has no use for it.

    share = -(-len(jobs) // workers)
    parts = joblib.Parallel(workers)(
        joblib.delayed(work)(jobs[i : i + share]) for i in range(0, len(jobs), share)
    )
    return [result for part in parts for result in part]
