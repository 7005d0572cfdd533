"""Simple pursuit (thesis chapter 2): one population of packs against a randomly moving prey."""

from coevolution.games.simple_pursuit.engines import Results, play
from coevolution.games.simple_pursuit.game import SimplePursuit
from coevolution.games.simple_pursuit.language import LANGUAGE, parse, policy

__all__ = ["LANGUAGE", "Results", "SimplePursuit", "parse", "play", "policy"]
