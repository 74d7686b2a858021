"""Connect everyday agents to the brain. All of it runs in the CLI, on the user's own machine."""
