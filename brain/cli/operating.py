"""Look after a brain."""

from typer import Typer

app = Typer()
