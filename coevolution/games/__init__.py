"""The games: one module or package for each."""
