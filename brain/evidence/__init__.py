"""Sources: registering them, indexing them, and quoting them."""
