import re
from pathlib import Path

import pytest

from pursuit_env import traces

EXAMPLES = Path(__file__).parents[2] / "examples"


def finish(process):
    output = process.communicate()[0]
    assert process.returncode == 0, output
    return output


def last_capture_rate(output):
    return float(re.findall(r"captures ([\d.]+)% of 1,000 matches", output)[-1])


def test_stepping(python):
    output = finish(python(EXAMPLES / "step_environment.py"))
    assert "One match: CAPTURED" in output
    assert "1,000 matches: 100.0% captured" in output


@pytest.mark.trainers
def test_stable_baselines3_learns_to_beat_the_thesis_prey(python, tmp_path):
    assert last_capture_rate(finish(python(EXAMPLES / "train_sb3.py", "--save", "match.json"))) >= 50
    assert traces.load(tmp_path / "match.json").turns > 0


@pytest.mark.trainers
def test_torchrl_learns_to_beat_the_thesis_prey(python):
    assert last_capture_rate(finish(python(EXAMPLES / "train_torchrl.py"))) >= 50
