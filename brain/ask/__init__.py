"""A short written answer to a question, in which every sentence is cited."""
