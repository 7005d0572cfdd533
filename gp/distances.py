"""The structural distance between trees (thesis section 3.3.3, after De Jong, Watson and Pollack 2001)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gp.tree import MAX_DEPTH, RECORD, Tree


def structural_distances(trees: Sequence[Tree]) -> NDArray[np.float64]:
    """`[i, j]`: the nodes of `j` that `i` lacks at the same place, over the smaller tree's size."""
    from scipy import sparse  # Slow to import, and few runs need it.

    places: dict[tuple[int, int], int] = {}
    features: dict[tuple[int, tuple[int, float]], int] = {}
    columns = []
    for tree in trees:
        path, children = [-1] * (MAX_DEPTH + 1), [0] * (MAX_DEPTH + 1)
        for record, depth in zip(RECORD.iter_unpack(tree.records), tree.depths, strict=True):
            path[depth] = places.setdefault((path[depth - 1], children[depth - 1]), len(places))
            children[depth - 1] += 1
            children[depth] = 0
            columns.append(features.setdefault((path[depth], record), len(features)))
    sizes = np.array([len(tree) for tree in trees])
    has = sparse.csr_array((np.ones(len(columns), np.int32), columns, np.cumsum([0, *sizes])))
    return (sizes - (has @ has.T).toarray()) / np.minimum.outer(sizes, sizes)
