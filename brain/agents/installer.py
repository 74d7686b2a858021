"""Work out the changes that add the brain to a host, or take it out. Nothing is written here."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from brain.agents.configuration import Configuration
from brain.agents.files import Change
from brain.agents.hook import EVENTS
from brain.agents.hosts import Host, ServerList
from brain.agents.launch import FORWARDED_VARIABLES
from brain.runtime import BRAIN

SERVER = "company-brain"
HOOK_TIMEOUT = 10  # Claude Code's own limit, behind the hook's deadline

_OUR_HOOK = re.compile(r"""\bbrain['"]? hook claude-code\b""")


def add_server(host: Host, flags: Sequence[str], env: Mapping[str, str]) -> list[Change]:
    """What the user has added to an earlier entry stays, such as a timeout or a variable of their own."""
    servers = host.servers
    config = Configuration(servers.file)
    keys = _find_entry(config, servers)
    command = [*BRAIN, "mcp", "--name", host.name.value, *flags]
    launch = {"command": command[0], "args": command[1:]} if servers.has_args else {"command": command}
    entry = {**servers.required, **launch}
    if not config.has(keys):
        config.put(keys, {**entry, **servers.initial} | ({servers.env_key: dict(env)} if env else {}))
        return config.changes()
    if config.has([*keys, "url"]) or config.has([*keys, servers.env_key, "BRAIN_TOKEN"]):
        raise config.refusal(f"gives {SERVER} a URL or token of its own (`brain uninstall {host.name}` removes it)")
    for name, value in entry.items():
        config.put([*keys, name], value)
    for name in FORWARDED_VARIABLES:
        if name in env:
            config.put([*keys, servers.env_key, name], env[name])
        else:
            config.remove([*keys, servers.env_key, name])
    return config.changes()


def remove_server(host: Host) -> list[Change]:
    changes = []
    for servers in host.lists:
        config = Configuration(servers.file)
        config.remove(_find_entry(config, servers))
        changes += config.changes()
    return changes


def _find_entry(config: Configuration, servers: ServerList) -> list[str]:
    """Where the brain's entry is, or else where the file lists its other servers."""
    if servers.inner_key and config.has([servers.key, servers.inner_key]) and not config.has([servers.key, SERVER]):
        return [servers.key, servers.inner_key, SERVER]
    return [servers.key, SERVER]


def add_hook(host: Host, flags: Sequence[str], env: Mapping[str, str]) -> list[Change]:
    assert host.hooks
    config = Configuration(host.hooks)
    assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in env.items())
    # Exit status 2 would block the prompt, and that is what a mistyped option gives.
    command = f"{assignments}{shlex.join([*BRAIN, 'hook', host.name, *flags])} || true"
    for event in EVENTS:
        if found := _our_hooks(config, event):
            group, index = found[0]
            config.put(["hooks", event, group, "hooks", index, "command"], command)
        else:
            handler = {"type": "command", "command": command, "timeout": HOOK_TIMEOUT}
            config.put(["hooks", event, len(config.get(["hooks", event], list))], {"hooks": [handler]})
    return config.changes()


def remove_hook(host: Host) -> list[Change]:
    if host.hooks is None:
        return []
    config = Configuration(host.hooks)
    for event in EVENTS:
        for group, index in reversed(_our_hooks(config, event)):
            if len(config.get(["hooks", event, group, "hooks"], list)) > 1:
                config.remove(["hooks", event, group, "hooks", index])
            elif len(config.get(["hooks", event], list)) > 1:
                config.remove(["hooks", event, group])
            else:
                config.remove(["hooks", event] if len(config.get(["hooks"], dict)) > 1 else ["hooks"])
    return config.changes()


def _our_hooks(config: Configuration, event: str) -> list[tuple[int, int]]:
    def is_ours(handler: Any) -> bool:
        return isinstance(handler, dict) and bool(_OUR_HOOK.search(str(handler.get("command"))))

    return [
        (group, index)
        for group in range(len(config.get(["hooks", event], list)))
        for index, handler in enumerate(config.get(["hooks", event, group, "hooks"], list))
        if is_ours(handler)
    ]
