"""The queue of work for the workers, and whether they are running."""
