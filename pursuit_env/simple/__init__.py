"""Simple pursuit (thesis chapter 2): four predators surround a randomly moving prey on a torus."""

from pursuit_env.simple.parallel import SimpleEnv, env, parallel_env
from pursuit_env.simple.rules import SimpleRules

__all__ = ["SimpleEnv", "SimpleRules", "env", "parallel_env"]
