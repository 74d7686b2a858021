"""PDF, whose pages hold placed glyphs and no structure. `connector` says how the structure is found again."""
