"""Show the real pipeline on an invented company."""

from typer import Typer

from brain.cli import asking, output, understanding
from brain.cli.options import AsJson
from brain.client.discovery import connect
from brain.home import Home

app = Typer()


@app.command()
def demo(as_json: AsJson = False) -> None:
    """Build a small invented company in a space of its own, understand it, and print a pack."""
    from brain.demo.company import QUESTION, write_company

    client, folder = connect(), Home.current().path / "demo"
    space = f"/users/{client.get('/me')['user']}/demo"
    write_company(folder)
    output.tell(f"Wrote an invented company to {folder}, and ran:\n\n  brain register {folder} --space {space}")
    client.post("/artifacts", uris=[folder.as_uri()], space=space)
    output.tell("  brain understand")
    understanding.follow(client, client.post("/understand", space=space)["since"], space=space)
    output.tell(f'  brain context "{QUESTION}" --space {space}\n')
    output.show(client.post("/context", task=QUESTION, space=space), as_json, asking.show_pack)
