"""Put packs inside everyday agents."""

from typer import Typer

app = Typer()
