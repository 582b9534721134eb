"""`multihead` with the option `per: sentence`: one Bi-LSTM pass serves the span finder and every pair."""
