"""Files of every released format keep opening, whole. Add to `stored/`; never change what is there."""

import shutil
from pathlib import Path

from coevolution.app.runs import Run
from coevolution.app.training import resume
from coevolution.games import pursuit
from pursuit_env import Rules, traces

STORED = Path(__file__).parent / "stored"
QUICK = Rules(size=15, max_cycles=25, burrow_distance=3, burrow_time=10)


def test_tree_format_1():
    strategy = pursuit.load(STORED / "run-1" / "best-prey.tree")
    assert (strategy.team, strategy.rules, len(strategy.tree)) == ("prey", QUICK, 12)


def test_trace_format_1():
    trace = traces.load(STORED / "trace-1.json")
    assert (trace.rules, trace.turns) == (QUICK, 6)


def test_run_format_1_reads_and_resumes(tmp_path):
    run = Run(shutil.copytree(STORED / "run-1", tmp_path / "run"))
    history = run.history()
    assert history.table["predator_win_rate"].tolist() == [0.15, 0.15, 0.175]
    assert history.arrays["capture_map"].values.sum(axis=(1, 2)).tolist() == [12, 6, 7]
    assert [len(hall) for hall in history.halls.values()] == [3, 1]
    assert history.champions["prey"] == pursuit.load(run.path, "prey").tree
    assert resume(run, generations=5).history().table["matches"].tolist()[:3] == [80, 40, 40]
    assert run.generation == 5
