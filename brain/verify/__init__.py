"""Whether the sources bear a claim out, and how we know. It quotes, and writes no prose of its own."""
