"""A cited place as it stands in its source."""
