"""A team that fixed policies play, in any number of worlds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pursuit_env.observations import Observation
from pursuit_env.policies import BatchPolicy, Policy
from pursuit_env.rules import Rules
from pursuit_env.scripted import Scripted
from pursuit_env.teams import Team, members, share

Pool = str | Policy | Sequence[str | Policy]


class Opponent:
    """Each match is played by one policy of a pool. A name stands for that `Scripted` policy."""

    def __init__(self, pool: Pool, team: Team, rules: Rules, count: int) -> None:
        entries = list(pool) if isinstance(pool, Sequence) and not isinstance(pool, str) else [pool]
        if not entries or not all(isinstance(entry, str) or callable(entry) for entry in entries):
            raise ValueError(f"the {team} needs a script's name, a callable policy or a list of them, not {pool!r}")
        self.team = team
        self._members = members(team, rules)
        self._scripts = {entry: Scripted(entry, team, rules) for entry in entries if isinstance(entry, str)}
        self._policies = [self._scripts[entry] if isinstance(entry, str) else entry for entry in entries]
        self._batched = [isinstance(policy, BatchPolicy) for policy in self._policies]
        self._drawn = np.zeros(count, np.int64)

    def draw(self, which: NDArray[np.int64], rng: np.random.Generator) -> None:
        """Pick a policy for each of these worlds. Named scripts use this generator from now on."""
        for script in self._scripts.values():
            script.rng = rng
        if len(self._policies) > 1:
            self._drawn[which] = rng.integers(len(self._policies), size=len(which))

    def act(self, observations: Observation, actions: NDArray[np.int64]) -> None:
        """From everyone's observations, fill this team's share of `[world, agent, part]` actions."""
        seen, out = observations[:, self._members], share(actions, self.team)
        if len(self._policies) == 1:
            out[:] = self._ask(0, seen, out.shape[1:])
            return
        for number in np.unique(self._drawn):
            playing = self._drawn == number
            out[playing] = self._ask(number, seen[playing], out.shape[1:])

    def _ask(self, number: int, seen: Observation, shape: tuple[int, ...]) -> NDArray[np.int64]:
        policy, rows = self._policies[number], seen.reshape(-1, seen.shape[2])
        answers = np.asarray(policy.act(rows) if self._batched[number] else [policy(row) for row in rows])
        if answers.dtype.kind not in "iu" or answers.size != len(rows) * shape[1]:
            raise ValueError(
                f"the {self.team}'s policy must give {shape[1]} whole number(s) for each observation, "
                f"but for {len(rows)} it gave shape {answers.shape} of {answers.dtype}"
            )
        return answers.reshape(-1, *shape)
