"""What rebuilds the bundled models. A config, its seed and the corpora decide the weights."""
