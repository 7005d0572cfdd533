"""`pursuit watch`."""

from pathlib import Path
from typing import Annotated

import typer

from coevolution.app.commands.options import Assignments, NoBurrow, Plugins, rule_changes
from coevolution.app.plugins import import_plugins

_SHOWCASE = ("thesis/conr-predator", "thesis/conr-prey")


def watch(
    what: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DIR | PREDATOR PREY]", help="[default: bundled strategies]"),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the starts.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save one match, without a window.")
    ] = None,
    assignments: Assignments = None,
    no_burrow: NoBurrow = False,
    plugins: Plugins = None,
) -> None:
    """Watch a run's champions, or any two strategies, in a window."""
    from pursuit_env.display import NoDisplayError

    import_plugins(plugins or [])
    names, changes = what or list(_SHOWCASE), rule_changes(assignments, no_burrow)
    try:
        if len(names) == 2:
            _watch_strategies(names[0], names[1], changes, seed, save)
        elif len(names) == 1 and Path(names[0]).is_dir():
            _watch_run(Path(names[0]), changes, seed, save)
        else:
            raise ValueError(
                f"cannot watch {' '.join(names)}: give a run directory, or a predator and a prey"
            )
    except NoDisplayError as error:
        raise ValueError(f"{error}: add --save match.gif to write a file instead") from None
    if save:
        typer.echo(f"Saved {save}")


def _watch_strategies(
    predator: str, prey: str, changes: dict[str, object], seed: int | None, save: Path | None
) -> None:
    from coevolution.games.pursuit.showing import show
    from coevolution.games.pursuit.strategies import common_rules, load, write_rules

    pack, quarry = load(predator, "predator"), load(prey, "prey")
    rules = common_rules([pack, quarry], changes)
    typer.echo(f"Rules: {write_rules(rules)}")
    show(pack.tree, quarry.tree, rules, seed=seed, save=save, title=f"{predator} against {prey}")


def _watch_run(directory: Path, changes: dict[str, object], seed: int | None, save: Path | None) -> None:
    from coevolution.app.config import configure
    from coevolution.app.runs import Run
    from coevolution.core.game import Watchable

    run = Run(directory)
    game = configure(directory / "config.toml", settings=changes).game
    if not isinstance(game, Watchable):
        raise ValueError(f"{directory} is a run of {game.name}, which has nothing to watch")
    if game.name == "pursuit" and run.verdict:
        return _watch_strategies(str(directory), str(directory), changes, seed, save)
    players = list(run.champions.values())
    if not players:
        players = [hall[-1].individual for hall in run.history().halls.values() if hall]
        if not players:
            raise ValueError(f"{directory} has not saved a generation yet: wait, or use `pursuit resume`")
        typer.echo("The run has not finished, so these are its latest hall-of-fame entries.")
    return game.watch(players, seed=seed, save=save)
