"""Turn the finished runs of strong.toml into `studies/results/strong.csv`.

Usage: python studies/strong.py [runs/strong]
"""

import statistics
import sys
from pathlib import Path

from coevolution.analysis.exploitability import exploitability
from coevolution.analysis.intervals import mean_interval
from coevolution.analysis.sections import Table
from coevolution.app.runs import Run
from coevolution.app.studies import load_study
from coevolution.games import pursuit

HERE = Path(__file__).parent
MATCHES, SEARCHES = 2_000, 3


def capture_rates(predators, prey):
    """`[predator, prey]`, on starts that no run has seen."""
    captured = pursuit.play(predators, prey * MATCHES, seed=0).captured
    return captured.reshape(len(predators), MATCHES, len(prey)).mean(axis=1)


def over(rates):
    """The mean of one rate for each run of the panel, and its interval."""
    rates = [float(rate) for rate in rates]
    return statistics.fmean(rates), *mean_interval(rates)


def against(predator, prey):
    result = pursuit.score(predator, prey, matches=10_000)
    return result.capture_rate, *result.interval


def exploited(team, champion):
    """The best of a few searches, as a capture rate."""
    searches = [exploitability(pursuit.Pursuit(), {team: champion}, seed=seed) for seed in range(SEARCHES)]
    best = max(searches, key=lambda found: found.score)
    low, high = best.interval
    return (best.score, low, high) if team == "prey" else (1 - best.score, 1 - high, 1 - low)


def measures(runs):
    champions = {}
    for entry in load_study(HERE / "strong.toml").entries:
        champions.setdefault(entry.variant, []).append(Run(runs / entry.name).champions)
    packs, prey = ([each[team] for each in champions["default"]] for team in ("predator", "prey"))
    conr = {team: pursuit.load(f"thesis/conr-{team}").tree for team in ("predator", "prey")}

    panel = capture_rates(packs, prey)
    yield (
        "a default pack, other default runs' prey",
        over((panel.sum(axis=1) - panel.diagonal()) / (len(prey) - 1)),
    )
    yield "a default pack, its own prey", over(panel.diagonal())
    yield "a default pack, thesis/conr-prey", over(capture_rates(packs, [conr["prey"]])[:, 0])
    yield "thesis/conr-predator, a default prey", over(capture_rates([conr["predator"]], prey)[0])
    blinded = [pursuit.cooperation(pack, prey, matches=200)["see_pack"].drop for pack in packs]
    yield "a default pack's loss without sight of the pack", over(blinded)

    (lone,) = capture_rates([champions["no-communication"][0]["predator"]], prey)
    yield "the no-communication pack, the panel's prey", over(lone)
    for name in ("strong", "short"):
        pack, quarry = champions[name][0].values()
        (rates,) = capture_rates([pack], prey)
        blind = pursuit.cooperation(pack, prey, matches=MATCHES)["see_pack"]
        yield f"the {name} pack, the panel's prey", over(rates)
        yield f"the {name} pack's lead over the no-communication pack", over(rates - lone)
        yield f"the {name} pack's loss without sight of the pack", (blind.drop, *blind.interval)
        yield f"the {name} pack, thesis/conr-prey", against(pack, conr["prey"])
        yield f"the panel's packs, the {name} prey", over(capture_rates(packs, [quarry])[:, 0])
        yield f"thesis/conr-predator, the {name} prey", against(conr["predator"], quarry)
    pack, quarry = champions["short"][0]["predator"], champions["strong"][0]["prey"]
    yield "best/predator, best/prey", against(pack, quarry)
    yield "best/predator, a prey evolved against it", exploited("predator", pack)
    yield "a pack evolved against it, best/prey", exploited("prey", quarry)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else "runs/strong")
    rows = [[name, *(round(100 * value, 1) for value in values)] for name, values in measures(folder)]
    table = Table(["captures, in percent", "mean", "low", "high"], rows)
    (HERE / "results" / "strong.csv").write_text(table.to_csv(), encoding="utf-8")
    print(table.to_text())
