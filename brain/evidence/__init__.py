"""Sources as a caller may read them: artifacts, checked quotes and citations. Nothing here writes to the index."""
