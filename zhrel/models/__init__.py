"""The relation models. Importing this package loads neither torch nor a model."""
