"""Look something up directly: search for it, or open a source at a place."""
