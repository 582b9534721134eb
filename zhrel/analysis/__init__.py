"""Words, parts of speech, entities and dependency trees."""
