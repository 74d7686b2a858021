"""Export a whole brain to one file, and restore it."""
