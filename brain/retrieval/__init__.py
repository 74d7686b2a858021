"""Find the passages that answer a query, among those that the caller may read and by their statistics alone."""
