"""Typed sentences that rest on evidence."""
