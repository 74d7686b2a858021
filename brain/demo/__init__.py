"""A small invented company, as real files."""
