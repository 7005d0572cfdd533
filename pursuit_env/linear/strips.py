"""A match as aligned strips of bits, after the paper's figure 3. Importing this module loads pygame."""

import math
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from pursuit_env import recording
from pursuit_env.display import FLOOR, GRID, MUTED, PREDATOR, PREY, TEXT, Pixels, Window, canvas, label, place
from pursuit_env.linear.rules import LinearRules

Bits = NDArray[np.uint8]

SIZE = (768, 512)
_TITLE = "The linear game"
# The third is Okabe and Ito's bluish green.
_COLOURS = (PREY, PREDATOR, (0, 178, 130))
_ROW_STEPS, _ROWS, _ROW_HEIGHT, _CELL, _LEFT, _TOP = 100, 10, 44, 7, 52, 66
_FRAMES, _FPS = 200, 20


def picture(rules: LinearRules, bits: Bits) -> Pixels:
    """`bits` is `[agent, step]`. A match too long for one page shows its latest."""
    pixels, surface = canvas(SIZE)
    _draw_captions(surface, rules, bits)
    page = _ROW_STEPS * _ROWS
    first = max(bits.shape[1] - 1, 0) // page * page
    height = (_ROW_HEIGHT - 8) // rules.players
    for row, start in enumerate(range(first, min(first + page, rules.max_cycles), _ROW_STEPS)):
        top, shown = _TOP + row * _ROW_HEIGHT, bits[:, start : start + _ROW_STEPS]
        place(surface, label(str(start), 11, MUTED), topright=(_LEFT - 6, top - 1))
        for agent, strip in enumerate(shown):
            area = pixels[top + agent * height :, _LEFT:][: height - 1]
            area[:, : _CELL * min(_ROW_STEPS, rules.max_cycles - start)] = FLOOR
            area[:, : _CELL * len(strip)] = np.array([GRID, _COLOURS[agent]])[strip].repeat(_CELL, axis=0)
            for step in np.flatnonzero(strip != shown[0]).tolist():
                area[height // 2 - 2 : height // 2 + 1, step * _CELL + 2 : step * _CELL + 5] = TEXT
    return pixels


def _draw_captions(surface: pygame.Surface, rules: LinearRules, bits: Bits) -> None:
    steps = bits.shape[1]
    place(surface, label(f"{_TITLE}, scoring {rules.scoring}", 16), midleft=(_LEFT, 20))
    place(surface, label(f"step {steps:,} of {rules.max_cycles:,}", 14), midright=(SIZE[0] - 16, 20))
    place(surface, label("colour: 1   grey: 0   dot: a miss", 12, MUTED), midright=(SIZE[0] - 16, 47))
    for agent, (role, left) in enumerate(zip(rules.roles, (0, 80, 280), strict=False)):
        text = f"{role}: {np.mean(bits[agent] == bits[0]):.1%} right" if agent and steps else role
        place(surface, label(text, 14, _COLOURS[agent], "Sans-Bold"), midleft=(_LEFT + left, 47))


def _ends(bits: Bits) -> list[int]:
    """How many steps each frame of a film shows."""
    return [*range(0, bits.shape[1], math.ceil(bits.shape[1] / _FRAMES)), bits.shape[1]]


def save(rules: LinearRules, bits: Bits, path: str | Path) -> None:
    """Save a match in the format that the path's suffix names."""
    recording.save_frames([picture(rules, bits[:, :end]) for end in _ends(bits)], path, fps=_FPS)


def watch(rules: LinearRules, matches: Iterable[Bits]) -> None:
    """Show one match after another, until they run out or the window is closed."""
    with closing(Window(_TITLE, SIZE)) as shown:
        for bits in matches:
            for end in _ends(bits):
                shown.show(
                    picture(rules, bits[:, :end]), _FPS, frames=4 * _FPS if end == bits.shape[1] else 1
                )
                if shown.closed:
                    return
