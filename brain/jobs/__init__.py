"""Understanding, as job rows that workers claim."""
