"""Show the real pipeline on an invented company."""

from typer import Typer

from brain.cli import output, registration, search, understand, verify
from brain.cli.options import AsJson
from brain.client import connect
from brain.home import Home

app = Typer()


@app.command()
def demo(as_json: AsJson = False) -> None:
    """Build a small invented company in a space of its own, print a pack from it, and check three claims."""
    from brain.client.uploads import Upload, Uploader
    from brain.demo.company import CLAIMS, QUESTION, write_company, write_incident

    client = connect()
    folder = Home.current().path / "demo"
    space = f"/users/{client.get('/me')['user']}/demo"
    write_company(folder)
    write_incident(folder)
    upload = registration.register_on_server(client, str(folder), space=space) is None
    if upload:
        list(Uploader(client).send([Upload(str(folder), {"space": space})]))
    output.tell(f"Wrote an invented company to {folder}, and ran:\n")
    output.tell(f"  brain register {folder} --space {space}{' --snapshot' * upload}")
    output.tell("  brain understand")
    understand.follow(client, client.post("/understand", space=space)["since"], space=space)
    output.tell(f'  brain context "{QUESTION}" --space {space}\n')
    output.show(client.post("/context", task=QUESTION, space=space), as_json, search.show_pack)
    for claim in () if as_json else CLAIMS:
        output.tell(f'\n  brain verify "{claim}" --space {space}\n')
        verify.show_findings(client.post("/verify", claim=claim, space=space))
