"""Open the console."""

from typing import Annotated

from typer import Option, Typer

from brain.cli import output
from brain.cli.options import AsJson
from brain.client import connect

app = Typer()


@app.command("open")
def open_console(
    browser: Annotated[bool, Option(help="Also open the link in your browser.")] = True, as_json: AsJson = False
) -> None:
    """Open the console, signed in as you, by a link that works once."""
    import webbrowser

    client = connect()
    link = client.request("POST", "/console/links")
    url = client.url + link["path"]
    output.show({"url": url, "seconds": link["seconds"]}, as_json, lambda _: print(url, flush=True))
    output.tell(f"This link signs you in. It works once, within {link['seconds'] // 60} minutes.")
    if browser and not as_json:
        webbrowser.open(url)
