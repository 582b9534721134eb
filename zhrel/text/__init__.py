"""From a document's characters to its blocks, and to the sentences that the models read."""
