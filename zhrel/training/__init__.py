"""Corpus readers, trainers and metrics. Extraction never imports this package."""
