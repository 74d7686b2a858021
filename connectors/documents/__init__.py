"""Formats that are read from top to bottom: prose, pages, slides, code and pictures."""
