"""Watching extended pursuit in a window. Importing this package loads pygame."""

from collections.abc import Mapping
from contextlib import closing

from pursuit_env.display import Window
from pursuit_env.parallel import PursuitEnv
from pursuit_env.policies import Policy
from pursuit_env.rules import Rules
from pursuit_env.traces import record
from pursuit_env.viewer.picture import SIZE

_FPS = 12


def watch(policies: Mapping[str, Policy], rules: Rules, *, seed: int | None = None, title: str = "") -> None:
    """Show one match after another until the window is closed."""
    env = PursuitEnv(rules)
    with closing(Window(title or "Extended pursuit", SIZE)) as window:
        while not window.closed:
            trace, seed = record(env, policies, seed=seed, title=title), None
            for turn, frame in enumerate(trace.frames()):
                window.show(frame, _FPS, frames=2 * _FPS if turn == trace.turns else 1)
