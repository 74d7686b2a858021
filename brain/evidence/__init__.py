"""Sources as a caller may read them: artifacts, checked quotes and citations. No source's rows are changed here."""
