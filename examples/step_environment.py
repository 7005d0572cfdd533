"""Step the world from your own code: first one match, then a thousand at once."""

import numpy as np

import pursuit_env
from pursuit_env import Outcome, Scripted

pack, prey = Scripted("greedy", "predator"), Scripted("random", "prey", seed=0)

env = pursuit_env.parallel_env()
observations, infos = env.reset(seed=0)
while env.agents:
    actions = {agent: (prey if agent == "prey_0" else pack)(observations[agent]) for agent in env.agents}
    observations, rewards, terminations, truncations, infos = env.step(actions)
print(f"One match: {Outcome(infos['prey_0']['outcome']).name} on turn {infos['prey_0']['turn']}")

worlds = pursuit_env.ArrayEnv(1_000, autoreset_mode="Disabled")
seen, report = worlds.reset(seed=0)  # [world, agent, number]; the prey is the last agent
while (report["outcome"] == Outcome.RUNNING).any():
    tacks = [pack.act(seen[:, member]) for member in range(4)] + [prey.act(seen[:, -1])]
    seen, *_, report = worlds.step(np.stack(tacks, axis=1))
print(f"1,000 matches: {(report['outcome'] == Outcome.CAPTURED).mean():.1%} captured")
