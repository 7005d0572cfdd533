"""Replay the thesis's printed strategies, into `studies/results/reconstruction.csv`.

Usage: python studies/reconstruction.py
"""

from pathlib import Path

from coevolution.analysis.sections import Table
from coevolution.games import pursuit
from pursuit_env import Rules

OPEN = Rules(burrow_time=None)
PAIRINGS = [
    *((pack, prey, OPEN) for pack in ("plain", "cfd") for prey in ("plain", "cfd")),
    ("conr", "conr", Rules()),
    *(("plain", "plain", Rules(burrow_time=None, max_cycles=turns)) for turns in (150, 225)),
]


def row(pack, prey, rules):
    trees = pursuit.load(f"thesis/{pack}-predator").tree, pursuit.load(f"thesis/{prey}-prey").tree
    score = pursuit.score(*trees, matches=10_000, rules=rules)
    rates = (round(100 * rate, 1) for rate in (score.capture_rate, *score.interval))
    return [pack, prey, str(rules.burrow_time), rules.max_cycles, *rates]


if __name__ == "__main__":
    columns = ["predator", "prey", "burrow_time", "max_cycles", "captures", "low", "high"]
    table = Table(columns, [row(*pairing) for pairing in PAIRINGS])
    (Path(__file__).parent / "results" / "reconstruction.csv").write_text(table.to_csv(), encoding="utf-8")
    print(table.to_text())
