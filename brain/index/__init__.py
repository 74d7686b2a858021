"""The stored form of the search index: terms, postings and sketches, and how they are written."""
