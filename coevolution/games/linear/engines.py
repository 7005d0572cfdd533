"""Every predictor against every generator: through the environment, or many matches at once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coevolution.games.episodes import in_processes, play_episode
from coevolution.games.linear.players import Bits, Generator, Player, Predictor, Signals
from pursuit_env.linear import LinearEnv, LinearRules

#: Correct guesses, as `[predictor, generator]`.
Correct = NDArray[np.int64]

_FEWEST_PREDICTORS_FOR_A_THREAD = 8


def play_match(players: Sequence[Player], rules: LinearRules) -> Bits:
    """One match in the environment, between a player for each of `rules.roles`, as `[agent, step]`."""
    env = LinearEnv(rules)
    play_episode(env, {agent: player.policy() for agent, player in zip(rules.agents, players, strict=True)})
    return env.bits


def _play_pairs(rules: LinearRules, pairs: Sequence[tuple[Generator, Predictor]]) -> list[int]:
    return [int(np.equal(*play_match(pair, rules)).sum()) for pair in pairs]


def through_env(
    predictors: Sequence[Predictor], generators: Sequence[Generator], steps: int, workers: int = 1
) -> Correct:
    """The `env` engine. Predictors never see each other, so each pair can play alone."""
    pairs = [(generator, predictor) for predictor in predictors for generator in generators]
    correct = in_processes(partial(_play_pairs, LinearRules(players=2, max_cycles=steps)), pairs, workers)
    return np.reshape(correct, (len(predictors), len(generators)))


class _Round(NamedTuple):
    sequences: dict[Generator, bytes]
    rows: dict[Predictor, int]
    columns: dict[bytes, int]
    correct: Correct


class Matches:
    """The `cpu` engine. Each distinct predictor meets each distinct sequence once.

    It remembers its last call, since most of one generation's pairs meet again in the next.
    """

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self._last = _Round({}, {}, {}, np.zeros((0, 0), np.int64))

    def play(
        self, predictors: Sequence[Predictor], generators: Sequence[Generator], workers: int = 1
    ) -> Correct:
        last = self._last
        sequences = {
            generator: last.sequences.get(generator) or generator.generate(self.steps).tobytes()
            for generator in dict.fromkeys(generators)
        }
        rows = {predictor: row for row, predictor in enumerate(dict.fromkeys(predictors))}
        # Those that are new come last, so that they fill whole lanes.
        distinct = sorted(dict.fromkeys(sequences.values()), key=lambda bits: bits not in last.columns)
        columns = {bits: column for column, bits in enumerate(distinct)}
        old = np.array([last.columns[bits] for bits in distinct if bits in last.columns], np.intp)
        table = np.frombuffer(bytearray().join(distinct), np.uint8).reshape(-1, self.steps)
        every, new = Signals(table), Signals(table[len(old) :])
        correct = np.empty((len(rows), len(columns)), np.int64)

        def fill(share: list[Predictor]) -> None:
            for predictor in share:
                row, before = correct[rows[predictor]], last.rows.get(predictor)
                if before is None:
                    row[:] = predictor.correct(every)
                else:
                    row[: len(old)] = last.correct[before, old]
                    row[len(old) :] = predictor.correct(new) if len(new.bits) else ()

        workers = max(1, min(workers, len(rows) // _FEWEST_PREDICTORS_FOR_A_THREAD))
        shares = [list(rows)[first::workers] for first in range(workers)]
        with ThreadPoolExecutor(workers) as pool:
            list((pool.map if workers > 1 else map)(fill, shares))
        self._last = _Round(sequences, rows, columns, correct)
        return correct[np.ix_([rows[p] for p in predictors], [columns[sequences[g]] for g in generators])]
