"""Chooses passages to label, and turns a labeller's shorthand into `corpora/labels`."""
