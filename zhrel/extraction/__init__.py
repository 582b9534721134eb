"""From analysed sentences to triples."""
