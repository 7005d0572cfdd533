import numpy as np
import pytest
from matplotlib.figure import Figure

from coevolution.analysis.entropy import order
from coevolution.app import training
from coevolution.app.config import configure
from coevolution.core import Cohort, Compute, WorseHalf, evolve
from coevolution.core.loop import found
from coevolution.games.episodes import play_episode
from coevolution.games.linear import DE_BRUIJN, Counting, Linear, Link, Matches, Network, Pattern, play_match
from coevolution.games.linear.behaviour import copying, in_turn
from pursuit_env.linear import LinearEnv, LinearRules

ONE_CORE = Compute(workers=1)
#: Its output is its first input, the evader's latest bit.
COPIER = Network(5, (), (Link(2, 0, 1.0),)).circuit


def small(preset="linear-three-player", **settings):
    return configure(
        preset=preset, settings={"population": 8, "generations": 5, "max_cycles": 100} | settings
    )


@pytest.mark.parametrize(
    "preset", ["linear-scoring-a", "linear-scoring-b", "linear-three-player", "linear-gap"]
)
def test_fitness_is_the_mean_reward_of_matches_in_the_environment(preset, rng):
    game, signal = small(preset, max_cycles=60).game, DE_BRUIJN.generate(60)
    # Sides of unequal sizes, of networks that do more than repeat one bit.
    lineup = [
        [network for network in kind.create(200, rng) if np.ptp(network.circuit.predict(signal)[30:])][:count]
        for kind, count in zip(game.species, (5, 4, 3), strict=False)
    ]
    cast = game.cast(lineup)
    rewards = np.zeros((len(cast), *map(len, cast.values())))
    for places in np.ndindex(rewards.shape[1:]):
        players = [side[place].policy() for side, place in zip(cast.values(), places, strict=True)]
        episode = play_episode(LinearEnv(game.rules), dict(zip(game.rules.agents, players, strict=True)))
        rewards[:, *places] = list(episode.returns.values())
    assert np.ptp(rewards[0]) > 0
    fast, slow = (game.play(lineup, rng, Compute(engine=name, workers=1)).payoffs for name in game.engines)
    for side, (payoffs, same) in enumerate(zip(fast, slow, strict=True)):
        assert np.array_equal(payoffs, same)
        expected = np.moveaxis(rewards[side], side, 0).reshape(len(payoffs), -1).mean(axis=1)
        assert payoffs.mean(axis=1) == pytest.approx(expected, abs=1e-12)


def test_remembered_scores_and_threads_change_nothing(rng):
    predictors = [network.circuit for network in Linear().species[1].create(40, rng)] + [Counting(3)]
    generators = [Pattern.of(rng.integers(2, size=50, dtype=np.uint8)) for _ in range(90)]
    alone = np.array([[Matches(50).play([p], [g]).item() for g in generators] for p in predictors])
    matches = Matches(50)
    for workers in (1, 3, 1, 2):
        rows, columns = rng.integers(len(predictors), size=50), rng.integers(len(generators), size=120)
        for _ in range(2):
            together = matches.play([predictors[i] for i in rows], [generators[i] for i in columns], workers)
            assert np.array_equal(together, alone[np.ix_(rows, columns)])


def test_a_counting_predictor_masters_sequences_up_to_its_order():
    weak, strong = Matches(1_000).play([Counting(4), Counting(5)], [DE_BRUIJN]).ravel()
    assert weak <= 510 < 1_000 - 32 <= strong
    assert play_match([Pattern("1"), Counting(0)], LinearRules(players=2, max_cycles=3))[1].tolist() == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize("text", ["0", "0011", "10(0011)", "1(0)", "0110100110010110"])
def test_a_pattern_is_recovered_from_its_bits(text):
    assert Pattern.of(Pattern(text).generate(200)).text == text


def test_a_predictor_that_meets_generators_in_turn_is_not_reset():
    _, guesses = in_turn(COPIER, [Pattern("1"), Pattern("0")])
    assert guesses[:, :2].tolist() == [[0, 1], [1, 0]]


def test_copiers_are_told_from_other_predictors():
    waves = np.array([Pattern("00001111").generate(100)])
    anticipating = Network(5, (), (Link(1, 0, 0.5), Link(5, 0, -1.0))).circuit
    assert (copying(COPIER, waves), copying(anticipating, waves)) == (1, 0)


def test_three_quarters_of_the_worse_half_give_way_to_offspring_of_the_better(rng):
    merit = rng.permutation(75).astype(float)
    choice = WorseHalf().choose(
        Cohort(cases=merit[:, None], performance=merit, sizes=merit, distances=None), rng
    )
    assert (len(set(choice.survivors)), len(choice.parents)) == (47, 28)
    assert set(merit[choice.survivors]) >= set(range(37, 75)) >= set(merit[choice.parents.ravel()])


def test_both_scoring_methods_start_from_the_same_populations():
    assert found(small("linear-scoring-a")) == found(small("linear-scoring-b")) != found(small(seed=1))


def test_generators_evolve_into_the_gap_between_two_predictors():
    experiment = configure(
        preset="linear-gap", settings={"pursuer_order": 1, "partner_order": 2, "generations": 60}
    )
    *_, last = evolve(experiment, compute=ONE_CORE)
    best = last.state.sides[0].hall[-1]
    assert best.mean_payoff > 0.95
    assert order(best.individual.circuit.generate(1_000)) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaders": "evolve"}, "did you mean evolved"),
        ({"evaders": ["012"]}, "'012' is not a pattern"),
        ({"evaders": 11}, "list of patterns"),
        ({"players": 2, "partner_order": 3}, "needs a partner"),
        ({"players": 2, "pursuer_order": 3, "evaders": ["01"]}, "nothing could evolve"),
        ({"scoring": "C"}, "'A' or 'B'"),
        ({"max_cycles": 16}, "above 16"),
    ],
)
def test_bad_settings_say_what_is_wrong(settings, message):
    with pytest.raises(ValueError, match=message):
        small(**settings)


@pytest.mark.parametrize(
    ("preset", "figures"),
    [
        ("linear-three-player", ["3", "4", "5", "6, 7 and 9", "8", "10", "11"]),
        ("linear-gap", ["5", "6, 7 and 9", "8", "11"]),
        ("linear-copiers", ["3", "4", "5", "10"]),
    ],
)
def test_the_report_has_the_papers_figures(preset, figures, tmp_path):
    history = training.train(small(preset), tmp_path, compute=ONE_CORE).history()
    sections = list(history.experiment.game.sections(history, ONE_CORE))
    assert all(
        isinstance(section.content, Figure) and section.content.axes[0].has_data() for section in sections
    )
    cited = [section.reading.rpartition("figure")[2].strip("s ).") for section in sections]
    assert list(dict.fromkeys(cited)) == figures


def test_train_and_watch_from_the_command_line(cli, tmp_path):
    settings = ["--set", "population=8", "--set", "max_cycles=20", "--generations", 2, "--workers", 1]
    code, out, _ = cli("train", "--preset", "linear-three-player", *settings, "--out", "run")
    assert code == 0
    assert "The best partner guesses" in out
    assert cli("watch", "run", "--save", "match.png")[0] == 0
    assert (tmp_path / "match.png").stat().st_size > 1_000
    assert "keep the roles" in cli("watch", "run", "--set", "players=2", "--save", "match.png")[2]
