import numpy as np
import pytest

from coevolution import core


class Numbers(core.Species):
    """Whole numbers that begin under 3, and breed to within one of their parent."""

    dumps, loads = str, int

    def __init__(self, name):
        self.name = name

    def create(self, count, rng):
        return rng.integers(3, size=count).tolist()

    def breed(self, parents, mates, *, rng, **_):
        return (parents + rng.integers(-1, 2, len(parents))).tolist()


class Ladder(core.Game):
    """The higher number beats the other sides' highest. Alone, it scores its share of 100."""

    sides: int = 2

    @property
    def species(self):
        return [Numbers(name) for name in ("red", "green", "blue")[: self.sides]]

    def beats(self, gaps):
        return (np.sign(gaps) + 1) / 2

    def play(self, lineup, rng, compute):
        if self.sides == 1:
            return core.Played(payoffs=[np.clip(lineup[0], 0, 100)[:, None] / 100], matches=len(lineup[0]))
        payoffs = []
        for side, own in enumerate(lineup):
            rivals = np.max(np.meshgrid(*lineup[:side], *lineup[side + 1 :]), axis=0).ravel()
            payoffs.append(self.beats(np.subtract.outer(own, rivals)))
        return core.Played(payoffs=payoffs, matches=payoffs[0].size)


class RockPaperScissors(Ladder):
    def beats(self, gaps):
        return np.array([0.5, 1, 0])[gaps % 3]


@pytest.fixture
def ladder():
    return Ladder


@pytest.fixture
def rock_paper_scissors():
    return RockPaperScissors()


@pytest.fixture
def halls():
    """Halls of fame from a list of numbers for each side, one a generation."""

    def make(*sides):
        return {
            name: [core.Famous(generation, number, 0, 0) for generation, number in enumerate(numbers)]
            for name, numbers in zip(("red", "green", "blue"), sides, strict=False)
        }

    return make
