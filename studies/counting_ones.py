"""Turn the finished runs of counting-ones.toml into `studies/results/counting-ones.csv`.

Usage: python studies/counting_ones.py [runs/counting-ones]
"""

import sys
from pathlib import Path

import numpy as np
from measures import RESULTS, mean, tables

from coevolution.analysis.sections import Table

#: A run is engaged if each side wins something in most of its last generations.
LAST, MOST = 100, 0.9


def row(variant, runs):
    engaged = sum(np.mean(table["haploid_win_rate"][-LAST:] % 1 > 0) >= MOST for table in runs)
    cells = [variant, len(runs), int(engaged)]
    for side in ("haploid", variant.split("-")[0]):
        ones = mean(table[f"{side}_mean_ones"][-LAST:].mean() for table in runs)
        cells += [round(value, 1) for value in ones]
    return cells


def main(runs):
    variants = tables("counting-ones", runs)
    columns = ["variant", "runs", "engaged"]
    columns += [f"{side} {figure}" for side in ("haploid", "opponent") for figure in ("ones", "low", "high")]
    table = Table(columns, [row(*each) for each in variants.items()])
    (RESULTS / "counting-ones.csv").write_text(table.to_csv(), encoding="utf-8")
    print(table.to_text())


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/counting-ones"))
