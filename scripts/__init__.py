"""Commands for working on zhrel. They are not installed: run them from a clone, as `python -m scripts.NAME`."""
