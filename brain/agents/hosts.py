"""The programs that host an agent, and where each keeps its MCP servers and its logs."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import assert_never


class HostName(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CODEX = "codex"
    COPILOT_CLI = "copilot-cli"
    CURSOR = "cursor"
    GEMINI_CLI = "gemini-cli"
    OPENCODE = "opencode"
    VSCODE = "vscode"


@dataclass(frozen=True)
class ServerList:
    """`required` is set in the brain's entry at every install, and `initial` only in a new entry."""

    file: Path
    key: str = "mcpServers"
    required: Mapping[str, object] = field(default_factory=dict)
    initial: Mapping[str, object] = field(default_factory=dict)
    inner_key: str | None = None  # under which a newer format lists them
    env_key: str = "env"
    has_args: bool = True  # or the command is a list that includes them


@dataclass(frozen=True)
class Host:
    name: HostName
    title: str
    lists: list[ServerList]  # that it reads, the current format first
    hooks: Path | None = None
    logs: Sequence[Path] = ()
    exclude: Sequence[str] = ()  # patterns for what else is in the folders of its logs
    log_days: int | None = None  # after which it deletes a log, by default
    may_copy: bool = True  # not if its logs are in one file with its credentials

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
            return Host(name, "Claude Code", [servers], own / "settings.json", [own / "projects"], log_days=30)
        case HostName.CLAUDE_DESKTOP:
            return Host(name, "Claude Desktop", [ServerList(_applications() / "Claude/claude_desktop_config.json")])
        case HostName.CODEX:
            own = folder("CODEX_HOME", "~/.codex")
            logs = [own / "sessions", own / "archived_sessions"]
            return Host(name, "Codex", [ServerList(own / "config.toml", "mcp_servers")], logs=logs)
        case HostName.COPILOT_CLI:
            own = folder("COPILOT_HOME", "~/.copilot")
            servers = ServerList(own / "mcp-config.json", required=stdio, initial={"tools": ["*"]})
            return Host(name, "Copilot CLI", [servers], logs=[own / "session-state"], exclude=_only("events.jsonl"))
        case HostName.CURSOR:
            own = Path.home() / ".cursor"
            servers = ServerList(own / "mcp.json", required=stdio)
            # Nothing in a subagent's log says that its prompts are not a person's.
            exclude = [*_only("*/agent-transcripts/**/*.jsonl"), "subagents/"]
            return Host(name, "Cursor", [servers], logs=[own / "projects"], exclude=exclude)
        case HostName.GEMINI_CLI:
            own = folder("GEMINI_CLI_HOME", "~") / ".gemini"
            servers = ServerList(own / "settings.json")
            return Host(name, "Gemini CLI", [servers], logs=[own / "tmp"], exclude=_only("*/chats/**/*.json*"))
        case HostName.OPENCODE:
            own = folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
            servers = ServerList(
                own / "opencode.json",
                "mcp",
                required={"type": "local"},
                inner_key="servers",
                env_key="environment",
                has_args=False,
            )
            lists = [servers, replace(servers, file=own / "opencode.jsonc")]
            logs = [folder("XDG_DATA_HOME", "~/.local/share") / "opencode"]
            return Host(name, "OpenCode", lists, logs=logs, exclude=["/*", "!/opencode*.db"], may_copy=False)
        case HostName.VSCODE:
            portable = folder("COPILOT_HOME", "~/.copilot") / "mcp-config.json"
            older = ServerList(_applications() / "Code/User/mcp.json", "servers", stdio)
            return Host(name, "VS Code", [ServerList(portable, required=stdio), older])
    assert_never(name)


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _only(pattern: str) -> list[str]:
    return ["*", "!*/", f"!{pattern}"]


def _applications() -> Path:
    on_mac = sys.platform == "darwin"
    return Path.home() / "Library/Application Support" if on_mac else folder("XDG_CONFIG_HOME", "~/.config")
