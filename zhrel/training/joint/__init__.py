"""What the once-per-sentence network adds to the training loop."""
