"""Trains the once-per-sentence extractor: the bundled one, and users' own."""
