"""Ficici and Pollack's linear pursuer-evader game: one agent emits bits, and the others predict them."""

from pursuit_env.linear.parallel import LinearEnv, env, parallel_env
from pursuit_env.linear.rules import WINDOW, LinearRules

__all__ = ["WINDOW", "LinearEnv", "LinearRules", "env", "parallel_env"]
