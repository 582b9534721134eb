"""Builds the weights that users' own extractors start from."""
