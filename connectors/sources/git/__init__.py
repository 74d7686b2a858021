"""Git repositories, at any host."""
