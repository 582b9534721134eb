"""The once-per-sentence form of `multihead`: one Bi-LSTM pass serves the span finder and every pair."""
