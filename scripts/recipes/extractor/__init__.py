"""The recipe of the bundled relation model."""
