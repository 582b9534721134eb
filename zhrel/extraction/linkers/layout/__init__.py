"""Facts that fields, tables and lists state by their layout."""
