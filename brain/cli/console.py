"""Open the console."""

from typer import Typer

app = Typer()
