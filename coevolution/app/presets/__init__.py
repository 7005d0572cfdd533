"""The bundled configurations: the tables of the TOML files in this folder."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Preset:
    """`source` is where its paper describes it. Its `settings` may start from another `preset`."""

    about: str
    source: str
    settings: dict[str, Any]


@cache
def presets() -> dict[str, Preset]:
    files = sorted(Path(__file__).parent.glob("*.toml"), key=lambda path: (path.stem != "pursuit", path))
    return {
        name: Preset(table.pop("about"), table.pop("source"), table)
        for path in files
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }
