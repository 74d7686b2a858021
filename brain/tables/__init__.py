"""Exact answers from tables: list those that a caller may read, and run SQL over them."""
