"""Chinese text in, knowledge triples out. Importing this package loads no model."""
