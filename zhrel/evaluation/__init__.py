"""Scores of triples and of marked pairs, with their reports and plots."""
