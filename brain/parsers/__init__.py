"""The capped processes in which every source is read."""
