"""Where a brain keeps its own files. The CLI imports this on every call, so it stays light."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def current(cls) -> Self:
        return cls(Path(os.environ.get("BRAIN_HOME") or "~/.brain").expanduser().resolve())

    @property
    def token_file(self) -> Path:
        """The owner's token, which `brain serve` writes."""
        return self.path / "token"

    @property
    def key_file(self) -> Path:
        """What the tokens of connected services are encrypted under, unless BRAIN_SECRET_KEY is set."""
        return self.path / "key"

    @property
    def login_file(self) -> Path:
        """The team server that `brain login` saved."""
        return self.path / "login.json"

    def write_private(self, file: Path, text: str) -> None:
        """Replace `file` in one step with one that only this user can read."""
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft = file.with_name(f".{file.name}.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(text)
        draft.replace(file)
