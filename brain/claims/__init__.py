"""Whether two statements say the same, conflict, or can both stand. It reads no source and no table."""
