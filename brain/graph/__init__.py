"""Typed links between sessions, episodes, memories, passages, entities and stated causes.

Only the links that people add are stored. The rest are worked out from what one caller may read, when that caller
asks, so they follow their evidence at once and never lead through anything hidden.
"""
