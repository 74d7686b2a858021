"""Read a source, and make it searchable by its words."""
