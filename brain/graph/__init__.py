"""Typed links between sessions, episodes, memories, passages, entities and stated causes.

But for those that people add, links are not stored. They are worked out from what one caller may read, when that caller
asks, so they follow their evidence at once and never lead through anything hidden.
"""
