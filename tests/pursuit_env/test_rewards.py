import numpy as np
import pytest

from pursuit_env import Shaping, Tack, parallel_env

PACK = [(35, 45), (45, 25), (0, 0), (89, 89)]


def test_shaping_pays_each_predator_for_its_own_approach_and_the_prey_for_the_nearest():
    env = parallel_env(shaping=Shaping(weight=9, discount=1))
    env.reset(options={"predators": PACK})
    _, rewards, *_ = env.step(dict(zip(env.agents, [Tack.EAST, Tack.NORTH, 0, 0, 0], strict=True)))
    assert list(rewards.values()) == pytest.approx([0.1, -0.1, 0, 0, -0.1])


@pytest.mark.parametrize("options", [{"max_cycles": 20}, {"burrow_distance": 20, "burrow_time": 5}], ids=str)
def test_shaping_changes_a_discounted_return_only_by_the_potential_of_the_start(options):
    rng = np.random.default_rng(0)
    plain, shaped = parallel_env(**options), parallel_env(shaping=Shaping(weight=9, discount=0.9), **options)
    for env in (plain, shaped):
        env.reset(options={"predators": PACK})
    extra, discount = np.zeros(5), 1.0
    while plain.agents:
        actions = {agent: rng.integers(5) for agent in plain.agents}
        extra += discount * np.subtract(*(list(env.step(actions)[1].values()) for env in (shaped, plain)))
        discount *= 0.9
    assert extra == pytest.approx([1, 2, 9, 8.8, -1])


@pytest.mark.parametrize(
    "options", [{"weight": -1}, {"weight": float("nan")}, {"discount": 0}, {"discount": 1.1}]
)
def test_bad_shaping_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Shaping(**options)


def test_a_bare_number_is_not_shaping():
    with pytest.raises(ValueError, match=r"Shaping\(weight"):
        parallel_env(shaping=0.5)
