"""Configuration, runs on disk, studies, the report and the command line."""
