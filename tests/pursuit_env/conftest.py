import pytest


@pytest.fixture(autouse=True)
def _invisible_windows(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
