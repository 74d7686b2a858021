"""Conversations, split into stretches with one goal."""
