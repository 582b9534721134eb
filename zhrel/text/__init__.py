"""From a document's characters to the sentences that the models read."""
