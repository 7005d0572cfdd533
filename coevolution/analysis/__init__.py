"""Measures and figures over results, for any game."""
