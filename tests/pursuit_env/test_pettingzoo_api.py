"""PettingZoo's own conformance tests, under every variant of the rules."""

from functools import partial

import pytest
from pettingzoo import test as conformance
from pettingzoo.test.state_test import state_test

import pursuit_env

VARIANTS = [
    {},
    {"size": 5, "predators": 1},
    {"size": 1000, "predators": 16},
    {"max_cycles": 1},
    {"burrow_time": None},
    {"burrow_distance": 500, "burrow_time": 1},
    {"acceleration": False},
    {"sight": 0},
    {"sight": 20},
    {"see_pack": False},
    {"messages": "last"},
    {"messages": "first"},
    {"messages": "all"},
    {"messages": "all", "hearing": False},
    {"messages": "first", "sight": 10, "see_pack": False, "acceleration": False, "size": 20},
]
every_variant = pytest.mark.parametrize("options", VARIANTS, ids=str)

# The teams differ in their actions, which `api_test` remarks on.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@every_variant
def test_parallel_api(options):
    conformance.parallel_api_test(pursuit_env.parallel_env(**options), num_cycles=60)


@every_variant
def test_aec_api(options):
    conformance.api_test(pursuit_env.env(**options), num_cycles=15)


@every_variant
def test_seeds(options):
    conformance.parallel_seed_test(partial(pursuit_env.parallel_env, **options), num_cycles=20)
    conformance.seed_test(partial(pursuit_env.env, **options), num_cycles=20)


@every_variant
def test_state(options):
    state_test(pursuit_env.env(**options), pursuit_env.parallel_env(**options))


@every_variant
def test_render(options, monkeypatch):
    monkeypatch.setitem(pursuit_env.PursuitEnv.metadata, "render_fps", 200)
    conformance.render_test(partial(pursuit_env.env, **options | {"max_cycles": 50, "burrow_time": 30}))


def test_max_cycles(monkeypatch):
    # It resets without a seed, and a chance capture would end the match early.
    reset = pursuit_env.PursuitEnv.reset
    corner = {"predators": [(0, 0)] * 4}
    monkeypatch.setattr(pursuit_env.PursuitEnv, "reset", lambda env, **_: reset(env, options=corner))
    conformance.max_cycles_test(pursuit_env)
