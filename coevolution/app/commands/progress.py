"""Live progress of training: a bar in a terminal, and a line now and then in a log."""

import contextlib
import datetime
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from coevolution.analysis.history import Row
from coevolution.app.training import Observer
from coevolution.core import Experiment

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(experiment: Experiment, done: int, total: int) -> Iterator[Observer]:
    names, console = [species.name for species in experiment.game.species], Console(stderr=True)
    bar = Progress(
        BarColumn(12),
        TextColumn("{task.description}", markup=False),
        console=console,
        disable=not console.is_terminal,
    )
    task = bar.add_task("Starting", total=total, completed=done)
    pace, next_line = 0.0, 0.0

    def observe(row: Row) -> None:
        nonlocal pace, next_line
        count = int(row["generation"]) + 1
        # The first generation may include compiling, so the second replaces it in the average.
        pace += (row["seconds"] - pace) / min(max(count - done - 1, 1), 50)
        paused = " and ".join(name for name in names if row[f"{name}_paused"]) or "none"
        rate = "captures" if names[0] == "predator" else f"{names[0]} wins"
        left = (
            datetime.timedelta(seconds=round(pace * (total - count)))
            if count > done + 1 or count == total
            else "?"
        )
        text = f"generation {count}/{total}, {rate} {row[f'{names[0]}_win_rate']:.0%}, paused: {paused}, {left} left"
        bar.update(task, completed=count, description=text)
        if bar.disable and (time.monotonic() >= next_line or count == total):
            console.out(text, highlight=False)
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    with contextlib.nullcontext() if bar.disable else bar:
        yield observe
