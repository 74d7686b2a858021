"""Looking after a brain: its health, its jobs, its models, and getting its data in and out."""
