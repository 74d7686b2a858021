"""Cited, permission-aware context from files that stay where they are."""
