"""A user service that brings up one home's brain at login.

`brain up` detaches its processes and returns, so the service is a one-shot whose processes are allowed to outlive it.
"""

import hashlib
import os
import plistlib
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from brain.agents.files import Change, contents
from brain.agents.hosts import folder
from brain.agents.launch import is_default
from brain.errors import Unavailable
from brain.home import Home
from brain.runtime import BRAIN
from brain.runtime.stack import CLIENT_VARIABLES, PATH_SETTINGS

RETRY_SECONDS = 30


@dataclass(frozen=True)
class Service(ABC):
    home: Home

    @staticmethod
    def of(home: Home) -> "Service":
        return Launchd(home) if sys.platform == "darwin" else Systemd(home)

    @property
    def name(self) -> str:
        digest = hashlib.sha256(bytes(self.home.path)).hexdigest()[:8]
        return "company-brain" if is_default(self.home) else f"company-brain-{digest}"

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self) -> bytes: ...

    @abstractmethod
    def enable(self) -> None: ...

    @abstractmethod
    def disable(self) -> None: ...

    def change(self, *, installed: bool) -> Change:
        return Change(self.file, contents(self.file), self.definition() if installed else None)

    def environment(self) -> dict[str, str]:
        """This shell's settings, or the service would start another brain than `brain up` does here."""
        given = {name: value for name, value in sorted(os.environ.items()) if name.startswith("BRAIN_") and value}
        for name in (f"BRAIN_{setting.upper()}" for setting in PATH_SETTINGS):
            if name in given and Path(given[name]).exists():
                given[name] = str(Path(given[name]).absolute())
        given["BRAIN_HOME"] = str(self.home.path)
        return {name: value for name, value in given.items() if name not in CLIENT_VARIABLES}


class Systemd(Service):
    @property
    def file(self) -> Path:
        return folder("XDG_CONFIG_HOME", "~/.config") / f"systemd/user/{self.name}.service"

    def definition(self) -> bytes:
        brain = " ".join([_quoted(BRAIN[0]), *BRAIN[1:]])
        lines = [
            "[Unit]",
            "Description=Company Brain",
            "",
            "[Service]",
            "Type=oneshot",
            "RemainAfterExit=yes",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in self.environment().items()),
            f"ExecStart={brain} up",
            f"ExecStop={brain} down",
            "Restart=on-failure",
            f"RestartSec={RETRY_SECONDS}",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "".join(f"{line}\n" for line in lines).encode()

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", "--now", self.file.name)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)


class Launchd(Service):
    @property
    def file(self) -> Path:
        return Path.home() / f"Library/LaunchAgents/{self.name}.plist"

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": [*BRAIN, "up"],
                "EnvironmentVariables": self.environment(),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": RETRY_SECONDS,
                "AbandonProcessGroup": True,
                "StandardErrorPath": str(Path.home() / f"Library/Logs/{self.name}.log"),
            }
        )

    def enable(self) -> None:
        self.disable()  # launchd refuses to load a label twice
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def disable(self) -> None:
        _run("launchctl", "bootout", f"gui/{os.getuid()}/{self.name}", check=False)  # it fails if nothing is loaded


def _quoted(text: str) -> str:
    return '"' + text.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})) + '"'


def _run(*command: str, check: bool = True) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise Unavailable(f"this system has no {command[0]}; run `brain up` from your login script instead") from None
    if check and done.returncode:
        raise Unavailable(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
