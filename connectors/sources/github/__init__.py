"""Issues and pull requests on GitHub, or on Gitea, whose API is modelled on it."""
