"""Readers of labelled corpora. `layouts.read_corpus` recognises the layout and the language."""
