"""The programs that host an agent, and where each keeps its MCP servers and its logs."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import assert_never


class HostName(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CODEX = "codex"
    CURSOR = "cursor"
    VSCODE = "vscode"


@dataclass(frozen=True)
class ServerList:
    file: Path
    key: str = "mcpServers"
    required: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Host:
    name: HostName
    title: str
    lists: list[ServerList]  # that it reads, the current format first
    hooks: Path | None = None
    logs: Path | None = None
    log_days: int | None = None  # after which it deletes a log, by default

    @property
    def servers(self) -> ServerList:
        """The list that the user already keeps, if any."""
        return next((servers for servers in self.lists if servers.file.exists()), self.lists[0])


def host(name: HostName) -> Host:
    stdio = {"type": "stdio"}
    match name:
        case HostName.CLAUDE_CODE:
            servers = ServerList(folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", required=stdio)
            own = folder("CLAUDE_CONFIG_DIR", "~/.claude")
            return Host(name, "Claude Code", [servers], hooks=own / "settings.json", logs=own / "projects", log_days=30)
        case HostName.CLAUDE_DESKTOP:
            return Host(name, "Claude Desktop", [ServerList(_applications() / "Claude/claude_desktop_config.json")])
        case HostName.CODEX:
            own = folder("CODEX_HOME", "~/.codex")
            return Host(name, "Codex", [ServerList(own / "config.toml", "mcp_servers")], logs=own / "sessions")
        case HostName.CURSOR:
            return Host(name, "Cursor", [ServerList(Path.home() / ".cursor/mcp.json", required=stdio)])
        case HostName.VSCODE:
            portable = folder("COPILOT_HOME", "~/.copilot") / "mcp-config.json"
            older = ServerList(_applications() / "Code/User/mcp.json", "servers", stdio)
            return Host(name, "VS Code", [ServerList(portable, required=stdio), older])
    assert_never(name)


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _applications() -> Path:
    on_mac = sys.platform == "darwin"
    return Path.home() / "Library/Application Support" if on_mac else folder("XDG_CONFIG_HOME", "~/.config")
