"""Find the sentences of a source that are worth remembering, and word them."""
