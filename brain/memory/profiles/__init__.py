"""How settled the memories of each space are."""
