"""Pursuit worlds as PettingZoo environments."""

from pursuit_env.parallel import PursuitEnv, env, parallel_env
from pursuit_env.policies import BatchPolicy, ExplainingPolicy, Line, Policy
from pursuit_env.rules import Outcome, Rules, Tack

__all__ = [
    "BatchPolicy",
    "ExplainingPolicy",
    "Line",
    "Outcome",
    "Policy",
    "PursuitEnv",
    "Rules",
    "Tack",
    "env",
    "parallel_env",
]
