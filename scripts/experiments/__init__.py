"""The runs behind docs/results.md: `python -m scripts.experiments --help`."""
