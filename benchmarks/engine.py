"""Matches per second of `pursuit.play`, beside the DEAP baseline, on each workload.

Usage: python benchmarks/engine.py
"""

import gzip
import json
import statistics
import time
from pathlib import Path

import deap_baseline

from coevolution.games import pursuit

WORKLOADS = sorted((Path(__file__).parent / "workloads").glob("*.json.gz"))
PAIRINGS = [("predators", "prey_teachers"), ("predator_teachers", "prey")]
ROUNDS = 5


def read_workload(path):
    texts = json.loads(gzip.decompress(path.read_bytes()))
    return {
        key: [pursuit.parse(t, "prey" if key.startswith("prey") else "predator") for t in texts[key]]
        for key in texts
    }


def matches_per_second(trees, **options):
    start = time.perf_counter()
    matches = sum(pursuit.play(trees[a], trees[b], seed=0, **options).outcome.size for a, b in PAIRINGS)
    return matches / (time.perf_counter() - start)


def main():
    print(
        "| Workload | DEAP | cpu, 1 core | Against DEAP | cpu, 2 cores | Against 1 core |\n|---|--:|--:|--:|--:|--:|"
    )
    ratios = []
    for path in WORKLOADS:
        trees = read_workload(path)
        matches_per_second(trees)
        # Taking turns, so that a slow spell of the machine falls on all three.
        rounds = [
            (
                deap_baseline.matches_per_second(path, 1_000),
                *(matches_per_second(trees, workers=n) for n in (1, 2)),
            )
            for _ in range(ROUNDS)
        ]
        deap, one, two = map(statistics.median, zip(*rounds, strict=True))
        ratios.append((one / deap, two / one))
        name = path.name.removesuffix(".json.gz")
        print(f"| {name} | {deap:,.0f} | {one:,.0f} | {one / deap:,.0f}× | {two:,.0f} | {two / one:.2f}× |")
    speed_up, scaling = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"| geometric mean | | | {speed_up:,.0f}× | | {scaling:.2f}× |")


if __name__ == "__main__":
    main()
