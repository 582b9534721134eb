"""Long runs: over many cores or machines, past failing documents, and across a restart."""
