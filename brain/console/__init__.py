"""The web door, for admins and reviewers."""
