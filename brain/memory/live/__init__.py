"""The loop of an agent at work: turns, a working buffer and reflection."""
