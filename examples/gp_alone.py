"""Strongly typed GP with no game: find a formula with a branch in it, from its values.

python examples/gp_alone.py
"""

import numpy as np

import gp

#: x * x left of zero, and x + 1 from there on.
CASES = {x: x * x if x < 0 else x + 1 for x in range(-6, 7)}


def x(context: int) -> int:
    return context


def add(a: int, b: int) -> int:
    return a + b


def times(a: int, b: int) -> int:
    return a * b


def less(a: int, b: int) -> bool:
    return a < b


LANGUAGE = gp.PrimitiveSet(int, [x, add, times, less, gp.if_then_else(int), gp.Integers(int, -2, 2)])


def cost(tree):
    """The error, and then the size to break ties."""
    return sum(abs(tree(given) - wanted) for given, wanted in CASES.items()), len(tree)


def search(rng, population=300, generations=40):
    builder = gp.Builder(LANGUAGE)
    trees = sorted(builder.ramped_half_and_half(population, rng, depths=(2, 4)), key=cost)
    for _ in range(generations):
        # The trees are in order, so the lowest of four places wins a tournament.
        pairs = rng.integers(population, size=(population - 1, 2, 4)).min(axis=2)
        offspring = [
            gp.crossover(trees[i], trees[j], rng, max_depth=6)
            if rng.random() < 0.7
            else gp.subtree_mutation(trees[i], builder, rng, depth=3, max_depth=6)
            for i, j in pairs
        ]
        trees = sorted([trees[0], *offspring], key=cost)
    return trees[0]


if __name__ == "__main__":
    best = search(np.random.default_rng(0))
    print(f"{best} has an error of {cost(best)[0]}")
