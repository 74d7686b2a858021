"""From a grid of cells to passages that each hold one row, with its title and headers. Shared by all table formats."""
