"""Confluence, in the Cloud and in a Data Center."""
