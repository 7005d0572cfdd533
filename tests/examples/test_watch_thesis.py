import runpy
import sys
from pathlib import Path

import pygame

from pursuit_env import Outcome, traces

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "watch_thesis.py")


def test_it_saves_a_whole_match(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [EXAMPLE, str(tmp_path / "match.json")])
    runpy.run_path(EXAMPLE)
    assert traces.load(tmp_path / "match.json").outcome != Outcome.RUNNING


def test_it_opens_a_window_that_can_be_closed(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(sys, "argv", [EXAMPLE])
    pygame.display.init()
    pygame.event.post(pygame.Event(pygame.QUIT))
    runpy.run_path(EXAMPLE)
    assert not pygame.display.get_init()
