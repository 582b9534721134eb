"""From triples to one graph."""
