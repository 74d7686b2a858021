"""The web console, for admins and reviewers."""
