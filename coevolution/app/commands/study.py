"""`pursuit study`."""

from pathlib import Path
from typing import Annotated

import typer

from coevolution.app.commands.options import INTERRUPTED, Engine, Plugins, compute_of
from coevolution.app.plugins import import_plugins


def study(
    file: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="Its seeds and variants.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: runs/STUDY]")] = None,
    workers: Annotated[int | None, typer.Option(help="Cores for the runs to share. [default: all]")] = None,
    engine: Engine = None,
    plugins: Plugins = None,
) -> None:
    """Train several variants over several seeds, and compare them."""
    from coevolution.app import studies

    import_plugins(plugins or [])
    plan, compute = studies.load_study(file), compute_of(engine, workers)
    out = out or Path("runs", plan.name)
    try:
        studies.train_study(plan, out, compute=compute, plugins=plugins or [], log=typer.echo)
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command continues from the runs' last checkpoints.", err=True)
        raise typer.Exit(INTERRUPTED) from None
