"""Whether two statements say the same, conflict, or can both stand."""
