"""Runs a whole brain on this machine: its programs, its databases, its API and its worker."""
