"""A measure of cooperation: what a pack loses when its members can no longer see or hear each other."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import gp
from coevolution.analysis.intervals import paired_difference
from coevolution.games.pursuit.matches import Score, check_count, play
from pursuit_env import Rules


@dataclass(frozen=True, kw_only=True)
class Ablation:
    """The same matches with and without a sense.

    Attributes:
        drop, interval: The fall in the capture rate, and its 95% interval.
        changed: How many matches ended on another turn or cell. At 0, the pack made no use of the sense.
    """

    intact: Score
    deprived: Score
    drop: float
    interval: tuple[float, float]
    changed: int


def cooperation(
    predator: gp.Tree,
    prey: gp.Tree | Sequence[gp.Tree],
    *,
    matches: int = 1_000,
    seed: int = 0,
    rules: Rules | None = None,
    engine: str | None = None,
    workers: int | None = None,
) -> dict[str, Ablation]:
    """Replay `matches` matches against each prey with a rule turned off.

    The keys are `"see_pack"` and, in a world with messages, `"hearing"` and `"both"`.
    """
    rules, prey = rules or Rules(), [prey] if isinstance(prey, gp.Tree) else list(prey)
    check_count(matches * len(prey), least=1)
    worlds = {"see_pack": dataclasses.replace(rules, see_pack=False)}
    if rules.messages:
        worlds["hearing"] = dataclasses.replace(rules, hearing=False)
        worlds["both"] = dataclasses.replace(rules, see_pack=False, hearing=False)
    intact, *replays = (
        play([predator], prey * matches, seed=seed, rules=world, engine=engine, workers=workers)
        for world in (rules, *worlds.values())
    )
    ablations, before = {}, Score.of(intact.outcome, intact.turns)
    for sense, replay in zip(worlds, replays, strict=True):
        lost = int((intact.captured & ~replay.captured).sum())
        gained = int((replay.captured & ~intact.captured).sum())
        ablations[sense] = Ablation(
            intact=before,
            deprived=Score.of(replay.outcome, replay.turns),
            drop=(lost - gained) / before.matches,
            interval=paired_difference(lost, gained, before.matches),
            changed=int(((intact.turns != replay.turns) | (intact.cells != replay.cells).any((2, 3))).sum()),
        )
    return ablations
