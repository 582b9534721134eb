"""One training loop, and the little that each kind of model adds to it."""
