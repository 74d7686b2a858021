"""Time: what happened in order, where things stand now, and what has changed since a cursor."""
