"""Turn the finished runs of counting-ones.toml into `studies/results/counting-ones.csv`.

Usage: python studies/counting_ones.py [runs/counting-ones]
"""

import statistics
import sys
from pathlib import Path

import numpy as np

from coevolution.analysis.intervals import mean_interval
from coevolution.analysis.sections import Table
from coevolution.app.runs import Run
from coevolution.app.studies import load_study

HERE = Path(__file__).parent
#: A run is engaged if each side wins something in most of its last generations.
LAST, MOST = 100, 0.9


def row(variant, tables):
    engaged = sum(np.mean(table["haploid_win_rate"][-LAST:] % 1 > 0) >= MOST for table in tables)
    cells = [variant, len(tables), int(engaged)]
    for side in ("haploid", variant.split("-")[0]):
        ones = [float(100 * table[f"{side}_mean_ones"][-LAST:].mean()) for table in tables]
        cells += [round(value, 1) for value in (statistics.fmean(ones), *mean_interval(ones))]
    return cells


def main(runs):
    variants = {}
    for entry in load_study(HERE / "counting-ones.toml").entries:
        variants.setdefault(entry.variant, []).append(Run(runs / entry.name).history().table)
    columns = ["variant", "runs", "engaged"]
    columns += [f"{side} {figure}" for side in ("haploid", "opponent") for figure in ("ones", "low", "high")]
    table = Table(columns, [row(*each) for each in variants.items()])
    (HERE / "results" / "counting-ones.csv").write_text(table.to_csv(), encoding="utf-8")
    print(table.to_text())


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/counting-ones"))
