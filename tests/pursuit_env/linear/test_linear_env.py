import copy
import pickle
from functools import partial

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as conformance
from pettingzoo.test.state_test import state_test
from PIL import Image

from pursuit_env import linear
from pursuit_env.linear import LinearEnv, LinearRules, strips

# `api_test` remarks on observations that are all zeros, which the blind evader's are.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def play(env, *rows):
    env.reset()
    for bits in zip(*rows, strict=True):
        result = env.step(dict(zip(env.possible_agents, map(int, bits), strict=True)))
    return result


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("scoring", "AB")
def test_pettingzoo_conformance(players, scoring, monkeypatch):
    monkeypatch.setitem(LinearEnv.metadata, "render_fps", 1000)
    rules = LinearRules(players=players, scoring=scoring, max_cycles=30)
    conformance.parallel_api_test(linear.parallel_env(rules), num_cycles=40)
    conformance.api_test(linear.env(rules), num_cycles=40)
    conformance.parallel_seed_test(partial(linear.parallel_env, rules))
    state_test(linear.env(rules), linear.parallel_env(rules))
    conformance.render_test(partial(linear.env, rules))


def test_max_cycles():
    conformance.max_cycles_test(linear)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo's registry is from 1.27")
def test_it_is_registered():
    assert pettingzoo.make("parallel", "pursuit/linear-v0", players=2).possible_agents == [
        "evader_0",
        "pursuer_0",
    ]


@pytest.mark.parametrize(
    ("scoring", "rows", "rewards"),
    [
        ("A", ["0101", "0100"], [0.25, 0.75]),
        ("A", ["0101", "1010"], [1, 0]),
        ("B", ["0101", "0100"], [0.5, 0.5]),
        ("B", ["0101", "1011"], [1, 0]),
        ("B", ["0101", "0000", "0101"], [1, 0, 1]),
        ("B", ["0101", "0101", "0100"], [0.25, 1, 0.5]),
    ],
)
def test_scores_are_paid_on_the_last_step(scoring, rows, rewards):
    env = LinearEnv(players=len(rows), scoring=scoring, max_cycles=4)
    assert not any(play(env, *(row[:3] for row in rows))[1].values())
    _, paid, terminations, truncations, _ = play(env, *rows)
    assert list(paid.values()) == rewards
    assert (all(terminations.values()), any(truncations.values()), env.agents) == (True, False, [])


def test_predictors_see_the_last_five_bits_and_the_evader_nothing():
    observations, *_, infos = play(LinearEnv(), "1101", "0000", "1111")
    assert observations["pursuer_0"].tolist() == observations["partner_0"].tolist() == [1, 0, 1, 1, 0]
    assert not observations["evader_0"].any()
    assert [info["correct"] for info in infos.values()] == [0, 1, 3]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alone(clone, monkeypatch):
    env = LinearEnv(players=2, render_mode="human")
    play(env, "11", "01")
    twin = clone(env)
    twin.step({"evader_0": np.int8(0), "pursuer_0": np.array(1)})
    assert (env.bits.tolist(), twin.bits.tolist()) == ([[1, 1], [0, 1]], [[1, 1, 0], [0, 1, 1]])
    env.close()


@pytest.mark.parametrize("actions", [{"pursuer_0": 2}, {"pursuer_0": -1}, {"pursuer_0": 1.0}, {}])
def test_a_bad_action_is_refused_and_changes_nothing(actions):
    env = LinearEnv(players=2)
    env.reset()
    with pytest.raises(ValueError, match="pursuer_0"):
        env.step({"evader_0": 1} | actions)
    assert not env.state().any()


@pytest.mark.parametrize(
    "options", [{"players": 4}, {"scoring": "C"}, {"max_cycles": 0}, {"max_cycles": 1.5}]
)
def test_bad_rules_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        LinearEnv(**options)


def test_the_picture_marks_each_miss_and_turns_the_page():
    def dots(*rows):
        picture = strips.picture(LinearRules(players=2, max_cycles=2_000), np.array(rows, np.uint8))
        return int((picture[60:, 50:] == (236, 240, 246)).all(axis=2).sum())

    one = dots([0, 1, 1], [0, 0, 1])
    assert (dots([0, 1, 1], [0, 1, 1]), dots([0, 1, 1], [1, 0, 0])) == (0, 3 * one)
    assert dots([0] * 1_002, [1] * 1_002) == 2 * one > 0


def test_a_match_is_saved_as_a_film(tmp_path):
    strips.save(
        LinearRules(players=2, max_cycles=3), np.array([[0, 1, 1], [1, 1, 0]]), tmp_path / "match.gif"
    )
    with Image.open(tmp_path / "match.gif") as film:
        assert (film.n_frames, film.size) == (4, strips.SIZE)
