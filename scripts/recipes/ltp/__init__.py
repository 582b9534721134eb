"""Trains the bundled LTP model: a BERT teacher completes every layer of every corpus, and a Bi-LSTM learns from it."""
