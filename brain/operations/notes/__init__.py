"""Read the memory files that agents and people keep. This runs in a parser process, or in the CLI for a dry run."""
