"""Which entity each mention means, across a document."""
