"""No test here sees the real home folder, a real client's configuration or the real service manager."""

import os

import pytest
from typer.testing import CliRunner

from brain.cli import app


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder of its own. Each client's variable points where that client would look without it."""
    home = tmp_path.resolve() / "some one's home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    folders = {"XDG_CONFIG_HOME": ".config", "CODEX_HOME": ".codex", "COPILOT_HOME": ".copilot"}
    for name, folder in (folders | {"CLAUDE_CONFIG_DIR": ".claude"}).items():
        monkeypatch.setenv(name, str(home / folder))
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    monkeypatch.delenv("BRAIN_CACHE", raising=False)
    for manager in ("systemctl", "launchctl"):
        stand_in = tmp_path / "bin" / manager
        stand_in.parent.mkdir(exist_ok=True)
        stand_in.write_text('#!/bin/sh\necho "$@" >> "$HOME/calls"\necho "$FAILURE" >&2\ntest -z "$FAILURE"\n')
        stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return home


@pytest.fixture
def run(user):
    def invoke(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return invoke
