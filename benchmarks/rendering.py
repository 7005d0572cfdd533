"""The time of an `rgb_array` frame, beside that of MPE2's `simple_tag` if it is installed."""

import time
from importlib.util import find_spec

import numpy as np
from pettingzoo import ParallelEnv

import pursuit_env

FRAMES = 1_000
VARIANTS = {
    "default rules": {},
    "sight and shouts": {"sight": 20, "messages": "all"},
    "16 predators, 1,000 cells": {"predators": 16, "size": 1_000},
}


def report(name: str, env: ParallelEnv) -> None:
    """Time a frame after each turn of random play."""
    env.reset(seed=0)
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)
    height, width, _ = env.render().shape
    milliseconds = []
    for _ in range(FRAMES):
        if not env.agents:
            env.reset()
        env.step({agent: env.action_space(agent).sample() for agent in env.agents})
        start = time.process_time()
        env.render()
        milliseconds.append(1000 * (time.process_time() - start))
    env.close()
    mean, slow = np.mean(milliseconds), np.percentile(milliseconds, 99)
    print(f"{name:28}{width} × {height}   mean {mean:.2f} ms   99th percentile {slow:.2f} ms")


if __name__ == "__main__":
    for name, options in VARIANTS.items():
        report(name, pursuit_env.parallel_env(render_mode="rgb_array", **options))
    if find_spec("mpe2"):
        from mpe2 import simple_tag_v4

        report("MPE2 simple_tag", simple_tag_v4.parallel_env(render_mode="rgb_array"))
