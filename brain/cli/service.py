"""Start the brain at login."""

from typer import Typer

from brain.cli import output
from brain.cli.options import AsJson, DryRun
from brain.errors import Unavailable
from brain.home import Home

app = Typer(name="service", help="Start this machine's brain at login, by systemd or launchd.", no_args_is_help=True)


@app.command()
def install(dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Add a user service with this shell's BRAIN_ settings, and start it."""
    from brain.agents.files import Change
    from brain.agents.service import Service

    service = Service.of(Home.current())
    change = service.change(installed=True)
    if not dry_run:
        change.apply()
        try:
            service.enable()
        except Unavailable:
            Change(change.path, change.after, change.before).apply()
            raise
    outcome = f"The brain now starts at login, by {service.file}"
    report = {"file": str(service.file), "diff": change.diff(), "dry_run": dry_run}
    output.show_text(report, as_json, (change.diff() or "Nothing to change.") if dry_run else outcome)


@app.command()
def uninstall(dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Remove the service, and stop the brain. Its data stays."""
    from brain.agents.service import Service
    from brain.runtime import stack

    service = Service.of(Home.current())
    change = service.change(installed=False)
    if change.before is not None and not dry_run:
        service.disable()
        change.apply()
        stack.down(service.home)
    outcome = f"{'Would remove' if dry_run else 'Removed'} {service.file}"
    report = {"file": str(service.file), "diff": change.diff(), "dry_run": dry_run}
    output.show_text(report, as_json, "There is no service." if change.before is None else outcome)
