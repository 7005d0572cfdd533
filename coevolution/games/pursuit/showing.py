"""Showing two trees' matches in a window, or saving one."""

from pathlib import Path

import gp
from coevolution.games.pursuit.strategies import load_policies
from pursuit_env import PursuitEnv, Rules


def show(
    predator: gp.Tree, prey: gp.Tree, rules: Rules, *, seed: int | None, save: Path | None, title: str = ""
) -> None:
    from pursuit_env import recording, traces, viewer  # These load pygame.

    policies = load_policies(rules, predator=predator, prey=prey)
    if save:
        recording.save(traces.record(PursuitEnv(rules), policies, seed=seed, title=title), save)
    else:
        viewer.watch(policies, rules, seed=seed, title=title)
