"""Judging the individuals of one run against the champions of others, in any game.

Scores from within a run cannot be compared across runs (thesis 1.8.4), as each run has its own opponents.
"""

import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from coevolution.analysis.comparison import run_name
from coevolution.core import Compute, Game
from coevolution.core.game import Floats

#: In a bigger league only the first runs serve as opponents, so that the work grows no faster than it does.
MOST_OPPONENTS = 200


@dataclass(frozen=True, kw_only=True)
class Contender:
    """A finished run: its game, and a champion for each species."""

    variant: str
    seed: int
    game: Game
    champions: Sequence[Any]

    @property
    def name(self) -> str:
        return run_name(self.variant, self.seed)

    @cached_property
    def arena(self) -> Game:
        return self.game.for_judging()

    @property
    def league(self) -> Hashable:
        """Equal for runs that can meet: they have the same species, in one game or in subclasses of it."""
        kinds = [kind for kind in type(self.game).__mro__ if issubclass(kind, Game)]
        return [kind for kind in kinds if not kind.__abstractmethods__][-1], *(
            s.name for s in self.game.species
        )


def opponents(run: Contender, league: Sequence[Contender]) -> list[Contender]:
    """Never the run itself, unless its game has one species and so takes nothing from an opponent."""
    if len(run.champions) == 1:
        return [run]
    return [other for other in league[:MOST_OPPONENTS] if other is not run]


def meet(
    run: Contender, side: int, entrants: Sequence[Any], other: Contender, matches: int, compute: Compute
) -> Floats:
    """The mean payoff of each of a run's entrants for one side, with the other run's champions as the rest.

    The game's settings are those of the run that the first species comes from. The random numbers depend
    only on the runs' names, so a pairing's result stays the same when others join the study.
    """
    host, guest = (other, run) if side else (run, other)
    rng = np.random.default_rng([zlib.crc32(each.name.encode()) for each in (host, guest)])
    lineup = [[champion] for champion in other.champions]
    # A game of one species may well give all its individuals the same trials, so copies would learn nothing new.
    calls, copies = (matches, 1) if len(lineup) == 1 else (1, matches)
    lineup[side] = [*entrants] * copies
    payoffs = [host.arena.play(lineup, rng, compute).payoffs[side] for _ in range(calls)]
    return np.reshape(payoffs, (matches, len(entrants), -1)).mean(axis=(0, 2))


def balanced_mean(payoffs: Floats, others: Sequence[Contender]) -> Floats:
    """Over `[opponent, ...]`, with equal weight for each variant.

    A plain mean would spare each run some of its own variant's opponents, since it never meets itself.
    """
    _, variants, counts = np.unique(
        [each.variant for each in others], return_inverse=True, return_counts=True
    )
    return np.average(payoffs, axis=0, weights=1 / counts[variants])
