"""Co-evolve in the pursuit world inside a wrapper of your own: here, the predators slip on ice.

pursuit train --plugin examples/coevolve_wrapped.py --preset quick --set game=IcyPursuit
"""

import numpy as np
from pettingzoo.utils import BaseParallelWrapper

from coevolution.core.settings import Share
from coevolution.games.environments import EnvGame, Team
from coevolution.games.pursuit import Pursuit, TreePolicy
from pursuit_env import Outcome, Rules, Tack, parallel_env

RULES = Rules(size=15, max_cycles=25, burrow_distance=3, burrow_time=10)
*PACK, PREY = RULES.agents


class Ice(BaseParallelWrapper):
    """A predator that slips carries on as it was going."""

    def __init__(self, env, slip):
        super().__init__(env)
        self.slip, self.rng = slip, np.random.default_rng()

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.rng = np.random.default_rng([seed, 1])
        return super().reset(seed=seed, options=options)

    def step(self, actions):
        return super().step(
            actions | {agent: Tack.CONTINUE for agent in PACK if self.rng.random() < self.slip}
        )


class IcyPursuit(EnvGame):
    slip: Share = 0.2

    def make_env(self, render_mode=None):
        return Ice(parallel_env(RULES, render_mode=render_mode), self.slip)

    def teams(self):
        usual = Pursuit(rules=RULES)
        return [
            Team("predator", PACK, usual.language("predator"), using=usual.predator_primitives),
            Team("prey", [PREY], usual.language("prey"), using=usual.prey_primitives),
        ]

    def policy(self, team, tree):
        return TreePolicy(tree, RULES)

    def payoffs(self, episode):
        captured = episode.infos[PREY]["outcome"] == Outcome.CAPTURED
        return {"predator": captured, "prey": not captured}
