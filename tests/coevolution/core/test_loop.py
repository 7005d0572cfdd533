import numpy as np
import pytest

from coevolution import core


class Ages(core.Species):
    """An individual is the number of times that its line has bred."""

    dumps, loads = str, int

    def __init__(self, name):
        self.name = name

    def create(self, count, rng):
        return [0] * count

    def breed(self, parents, mates, **_):
        return [parent + 1 for parent in parents]


class Handicap(core.Game):
    """The older does better, but the hare has a start."""

    start: float = 5.5
    sides: int = 2

    @property
    def species(self):
        return [Ages(name) for name in ("tortoise", "hare", "snail")[: self.sides]]

    def play(self, lineup, rng, compute):
        wins = np.clip(0.5 + (np.subtract.outer(lineup[0], lineup[1]) - self.start) / 10, 0, 1)
        return core.Played(
            payoffs=[wins, 1 - wins.T, np.zeros((len(lineup[-1]), 1))][: self.sides], matches=wins.size
        )


def experiment(**changes):
    settings = {
        "population": 4,
        "generations": 7,
        "selection": "tournament",
        "teachers": core.SharedSampling(sampled=2, famous=0),
    }
    return core.Experiment(**{"game": Handicap()} | settings | changes)


def bred(generations, side):
    return [generation.number for generation in generations if generation.sides[side].cohort]


def test_a_paused_side_does_not_play_and_plays_first_when_it_wakes():
    generations = list(core.evolve(experiment(generations=6)))
    assert [generation.matches for generation in generations[:4]] == [16, 8, 8, 8]
    assert [generation.sides[1].paused for generation in generations[:4]] == [True, True, True, False]
    assert bred(generations, 0)[:3] == [0, 1, 2]
    assert bred(generations, 1)[:2] == [0, 4]


def test_the_best_performer_of_each_breeding_enters_the_hall():
    last = list(core.evolve(experiment(schedule="regular")))[-1]
    assert [entry[:2] for entry in last.state.sides[0].hall] == [(number, number) for number in range(7)]


def test_rewinding_takes_back_a_breeding():
    ages = {
        schedule: list(core.evolve(experiment(schedule=schedule, generations=2, game=Handicap(start=9))))[-1]
        .state.sides[1]
        .members
        for schedule in ("interleaved", "rewinding")
    }
    assert ages == {"interleaved": [1] * 4, "rewinding": [0] * 4}


@pytest.mark.parametrize(("depth", "ages"), [(1, [3, 3, 3]), (2, [3, 2, 2]), (10, [3, 2, 1])])
def test_rewinding_goes_on_back_while_a_side_stays_far_ahead(depth, ages):
    even = experiment(game=Handicap(start=0), schedule=core.Rewinding(depth=depth), generations=4)
    uneven = experiment(game=Handicap(start=50), schedule=even.schedule, generations=7)
    later = core.evolve(uneven, list(core.evolve(even))[-1].state)
    assert [generation.state.sides[1].members[0] for generation in later] == ages


def test_a_run_can_stop_at_a_total_of_breedings():
    generations = list(
        core.evolve(experiment(schedule="stepwise", teachers="all-against-all", generations=99, breedings=9))
    )
    assert len(bred(generations, 0) + bred(generations, 1)) == 9
    assert set(bred(generations, 0)) & set(bred(generations, 1)) == {0}


def test_three_sides_share_the_loop():
    three = experiment(game=Handicap(sides=3), teachers="all-against-all", schedule="regular")
    assert core.champions(three, list(core.evolve(three))[-1].state) == [6, 6, 6]


def test_the_playoff_picks_the_strongest_rather_than_the_latest(rng):
    halls = [[1, 9, 5, 2], [0, 3, 7, 1]]
    assert core.Playoff().champions(Handicap(start=1), halls, rng, core.Compute()) == [9, 7]


def test_a_users_own_method_needs_only_to_be_defined():
    class HareNeverBreeds(core.Schedule):
        def pauses(self, dominance, paused):
            return [False, True]

    for schedule in (HareNeverBreeds(), "HareNeverBreeds"):
        assert bred(list(core.evolve(experiment(schedule=schedule))), 1) == [0]


def test_methods_that_cannot_work_together_are_refused():
    with pytest.raises(ValueError, match="no room for offspring"):
        experiment(selection="spea2")
    with pytest.raises(ValueError, match="each of the game's 3 sides"):
        experiment(game=Handicap(sides=3), schedule="stepwise")


@pytest.mark.parametrize(
    ("every", "lineages", "ages"), [(3, 3, [0, 1, 2] * 3 + [2, 3, 4, 5]), (1, 1, [0, *range(12)])]
)
def test_a_side_evolves_lineages_in_turn_and_then_goes_on_from_its_hall(every, lineages, ages):
    restarts = core.Restarts(sides=["hare"], every=every, lineages=lineages)
    settings = {"schedule": "regular", "generations": 13, "population": 40, "game": Handicap(start=4)}
    last = list(core.evolve(experiment(restarts=restarts, **settings)))[-1]
    tortoise, hare = ([entry.individual for entry in side.hall] for side in last.state.sides)
    assert tortoise == list(range(13))
    assert hare == ages


def test_only_a_side_of_the_game_can_restart():
    with pytest.raises(ValueError, match="no side 'hair': did you mean hare"):
        experiment(restarts=core.Restarts(sides=["hair"]))
