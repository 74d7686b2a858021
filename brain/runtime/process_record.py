"""Which process a home started, remembered so that a reused pid is never mistaken for it. Standard library only."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from brain.home import Home


@dataclass(frozen=True)
class ProcessRecord:
    pid: int
    birth: str | None
    home: str  # a copy of a home does not own the processes of the original

    @classmethod
    def of(cls, home: Home, pid: int) -> Self:
        return cls(pid, _start_time(pid), _identity(home))

    @classmethod
    def load(cls, home: Home, name: str) -> Self | None:
        try:
            record = cls(**json.loads(_file(home, name).read_text()))
        except (OSError, ValueError, TypeError):
            return None
        return record if record.home == _identity(home) else None

    def save(self, home: Home, name: str) -> None:
        home.write_private(_file(home, name), json.dumps(asdict(self)))

    @staticmethod
    def remove(home: Home, name: str) -> None:
        _file(home, name).unlink(missing_ok=True)

    @property
    def alive(self) -> bool:
        return self.birth is not None and _start_time(self.pid) == self.birth


def _file(home: Home, name: str) -> Path:
    return home.path / "run" / f"{name}.json"


def _identity(home: Home) -> str:
    folder = home.path.stat()
    return f"{folder.st_dev}:{folder.st_ino}"


if sys.platform == "linux":

    def _start_time(pid: int) -> str | None:
        """When the process began, or None if it has ended."""
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
        except OSError:
            return None
        state, ticks_since_boot = fields[0], fields[19]
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return None if state in "ZX" else f"{boot}:{ticks_since_boot}"

else:
    import subprocess

    def _start_time(pid: int) -> str | None:
        """When the process began, or None if it has ended."""
        command = ["/bin/ps", "-o", "state=", "-o", "lstart=", "-p", str(pid)]
        fields = subprocess.run(command, env={"TZ": "UTC"}, capture_output=True, text=True).stdout.split()
        return " ".join(fields[1:]) if fields and not fields[0].startswith("Z") else None
