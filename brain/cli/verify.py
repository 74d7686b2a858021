"""Check a claim."""

from typer import Typer

app = Typer()
