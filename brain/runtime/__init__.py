"""Runs a whole brain on this machine: its programs, its databases, its API and its worker."""

import sys

# -P keeps a project's own `brain` folder from being imported in our place.
BRAIN = (sys.executable, "-P", "-m", "brain")
