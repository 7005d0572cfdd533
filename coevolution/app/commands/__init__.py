"""The commands: their options and their output, over the Python interface."""
