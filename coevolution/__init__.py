"""Competitive co-evolution: the methods (`core`), their `analysis`, the `games` and the `app`."""
