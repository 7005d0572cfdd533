"""`pursuit report`."""

from pathlib import Path
from typing import Annotated

import typer

from coevolution.app.commands.options import Plugins, Workers, compute_of
from coevolution.app.plugins import import_plugins


def report(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A run, finished or not.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: DIR/report.html]")] = None,
    figures: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save each figure here.")] = None,
    figure_format: Annotated[
        str, typer.Option("--format", help="Of those figures: png, svg or pdf.")
    ] = "png",
    workers: Workers = None,
    plugins: Plugins = None,
) -> None:
    """Write one HTML page on what a run did."""
    from coevolution.app.report import write_report

    import_plugins(plugins or [])
    compute = compute_of(None, workers)
    page = write_report(directory, out, figures=figures, figure_format=figure_format, compute=compute)
    typer.echo(f"Report: {page}")
