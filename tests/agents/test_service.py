import os
import plistlib
import subprocess
import sys

import pytest

from brain.errors import Unavailable
from tests.harness import BRAIN


def calls(user):
    return (user / "calls").read_text().splitlines()


def test_a_systemd_service_brings_up_this_home_with_its_settings(run, user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name, value in {"HOME": '~/100% "mine"', "WORKERS": "1", "TOKEN": "brain_personal"}.items():
        monkeypatch.setenv(f"BRAIN_{name}", value)
    assert "ExecStart=" in run("service", "install", "--dry-run").stdout
    assert list(user.iterdir()) == []

    run("service", "install")
    [unit] = (user / ".config/systemd/user").iterdir()
    assert {
        f'Environment="BRAIN_HOME={user}/100%% \\"mine\\""',
        'Environment="BRAIN_WORKERS=1"',
        f'ExecStart="{sys.executable}" -P -m brain up',
        "RemainAfterExit=yes",
    } <= set(unit.read_text().splitlines())
    assert ("brain_personal" in unit.read_text(), unit.stat().st_mode & 0o777) == (False, 0o600)

    run("service", "uninstall")
    assert calls(user) == [
        "--user daemon-reload",
        *(f"--user {verb} --now {unit.name}" for verb in ("enable", "disable")),
    ]
    assert run("service", "uninstall").stdout == "There is no service.\n"


def test_a_launchd_service_lets_the_processes_outlive_the_command(run, user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    run("service", "install")
    file = user / "Library/LaunchAgents/company-brain.plist"
    job = plistlib.loads(file.read_bytes())
    assert job["ProgramArguments"] == [sys.executable, "-P", "-m", "brain", "up"]
    assert (job["RunAtLoad"], job["AbandonProcessGroup"]) == (True, True)
    assert calls(user)[-1] == f"bootstrap gui/{os.getuid()} {file}"
    run("service", "uninstall")
    assert (calls(user)[-1], file.exists()) == (f"bootout gui/{os.getuid()}/{job['Label']}", False)


def test_when_the_service_manager_refuses_its_reason_is_given_and_no_file_stays(run, user, monkeypatch):
    monkeypatch.setenv("FAILURE", "Failed to connect to bus")
    with pytest.raises(Unavailable, match="Failed to connect to bus"):
        run("service", "install")
    assert [file.name for file in user.rglob("*") if file.is_file()] == ["calls"]


def test_the_shell_can_complete_a_clients_name(user):
    asked = {"_BRAIN_COMPLETE": "complete_bash", "COMP_WORDS": "brain install cl", "COMP_CWORD": "2"}
    done = subprocess.run(BRAIN, env=os.environ | asked, capture_output=True, text=True)
    assert done.stdout.split() == ["claude-code", "claude-desktop"]
