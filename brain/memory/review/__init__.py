"""Proposing memories, and what reviewers do with them."""
