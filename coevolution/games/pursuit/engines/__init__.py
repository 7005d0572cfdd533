"""The ways to play matches. They give identical results."""
