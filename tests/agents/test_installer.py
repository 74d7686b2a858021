import json
import os
import pty
import shlex
import shutil
import subprocess
import sys

import pytest

from brain.agents import jsonc, toml
from brain.agents.hosts import HostName, host
from brain.errors import BrainError
from brain.home import Home
from connectors.folders import walk
from tests.harness import BRAIN

JSON = '{\n  "name": "Zoë",\n  "mcpServers": {\n    "other": {"command": "x", "env": {"KEY": "hunter2"}}\n  }\n}\n'
JSONC = """// My servers.
{
\t"servers": {
\t\t/* for work */
\t\t"other": { "url": "https://example.com//mcp", "headers": {"KEY": "hunter2"}, }, // keep
\t},
\t"inputs": [],
}"""
TOML = """model = "o3"  # for now

[mcp_servers.other]
env = { KEY = 'hunter2' }

# The terminal.
[tui]
theme = "dark"
"""
FILES = [
    ("claude-code", "linux", ".claude/.claude.json", "mcpServers", JSON),
    ("claude-desktop", "linux", ".config/Claude/claude_desktop_config.json", "mcpServers", JSON),
    ("claude-desktop", "darwin", "Library/Application Support/Claude/claude_desktop_config.json", "mcpServers", JSON),
    ("codex", "linux", ".codex/config.toml", "mcp_servers", TOML),
    ("codex", "linux", ".codex/config.toml", "mcp_servers", TOML.replace("\n", "\r\n")),
    ("cursor", "linux", ".cursor/mcp.json", "mcpServers", "\ufeff" + JSON.replace("\n", "\r\n")),
    ("gemini-cli", "linux", ".gemini/settings.json", "mcpServers", JSON),
    ("copilot-cli", "linux", ".copilot/mcp-config.json", "mcpServers", JSON),
    ("vscode", "linux", ".copilot/mcp-config.json", "mcpServers", JSON),
    ("vscode", "linux", ".config/Code/User/mcp.json", "servers", JSONC),
    ("vscode", "darwin", "Library/Application Support/Code/User/mcp.json", "servers", JSONC),
]


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def load(file):
    return (toml if file.suffix == ".toml" else jsonc).parse(file.read_text("utf-8-sig"))


@pytest.mark.parametrize(("client", "platform", "path", "key", "text"), FILES, ids=range(len(FILES)))
def test_installing_and_uninstalling_keep_the_rest_of_the_file(
    run, user, monkeypatch, client, platform, path, key, text
):
    monkeypatch.setattr(sys, "platform", platform)
    file = save(user / path, text)
    file.chmod(0o640)
    before, preview = load(file), run("install", client, "--dry-run").stdout
    assert ("company-brain" in preview, file.read_bytes()) == (True, text.encode())

    run("install", client)
    after = load(file)
    entry = after[key].pop("company-brain")
    assert [entry["command"], *entry["args"]] == [sys.executable, "-P", "-m", "brain", "mcp", "--name", client]
    assert (after, "env" in entry, file.stat().st_mode & 0o777) == (before, False, 0o640)
    assert run("install", client).stdout == "Nothing to change.\n"

    run("uninstall", client)
    assert file.read_bytes() == text.encode()
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("opencode.json", '{"mcp": {"other": {"type": "remote"}}}'),
        ("opencode.jsonc", '{"mcp": {"servers": {"other": {"type": "remote"}}}} // version 2'),
    ],
)
def test_opencode_gets_an_entry_beside_its_others(run, user, monkeypatch, name, text):
    file = save(user / ".config/opencode" / name, text)
    monkeypatch.setenv("BRAIN_HOME", "~/work")
    run("install", "opencode")
    servers = load(file)["mcp"]
    assert servers.get("servers", servers)["company-brain"] == {
        "type": "local",
        "command": [sys.executable, "-P", "-m", "brain", "mcp", "--name", "opencode"],
        "environment": {"BRAIN_HOME": str(user / "work")},
    }
    run("uninstall", "opencode")
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("client", "log", "other"),
    [
        ("gemini-cli", "shop/chats/session-1.jsonl", "shop/checkpoints/a.json"),
        ("copilot-cli", "s1/events.jsonl", "s1/files/a.jsonl"),
        ("cursor", "shop/agent-transcripts/s1/s1.jsonl", "shop/terminals/1.txt"),
    ],
)
def test_only_the_logs_in_a_clients_folder_are_watched(run, user, client, log, other):
    [logs] = host(HostName(client)).logs
    save(logs / other, "x")
    wanted = save(logs / log, "x")
    command = shlex.split(run("install", client).stderr.rpartition(": brain ")[2])
    patterns = [word.removeprefix("--exclude=") for word in command if word.startswith("--exclude=")]
    assert list(walk(logs, exclude=patterns)) == [wanted]


def test_new_files_are_private_and_where_the_clients_look_by_default(run, user, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, "")
    assert run("uninstall", "codex").stdout == "Nothing to change.\n"
    for arguments in (["claude-code", "--hook"], ["codex"], ["vscode"]):
        run("install", *arguments)
    files = {str(file.relative_to(user)): file.stat().st_mode & 0o777 for file in user.rglob("*") if file.is_file()}
    assert files == dict.fromkeys(
        [".claude.json", ".claude/settings.json", ".codex/config.toml", ".copilot/mcp-config.json"], 0o600
    )
    assert json.loads((user / ".claude.json").read_text())["mcpServers"]["company-brain"]["type"] == "stdio"


@pytest.mark.parametrize(
    "content", ['{"hooks": {', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": [1]}}', b"\xff{}"]
)
def test_if_either_file_cannot_be_understood_neither_is_touched(run, user, content):
    file = save(user / ".claude/settings.json", content)
    saved = file.read_bytes()
    with pytest.raises(BrainError, match=r"settings\.json .* so nothing was changed"):
        run("install", "claude-code", "--hook")
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], saved)


def test_a_linked_dotfile_stays_linked_and_a_read_only_one_stays_as_it_is(run, user):
    kept, link = save(user / "dotfiles/codex.toml", TOML), user / ".codex/config.toml"
    link.parent.mkdir()
    link.symlink_to("../dotfiles/codex.toml")
    run("install", "codex")
    kept.chmod(0o444)
    with pytest.raises(BrainError, match="read-only"):
        run("uninstall", "codex")
    assert link.is_symlink()
    assert "company-brain" in load(kept)["mcp_servers"]


@pytest.mark.parametrize(
    ("client", "path", "key"),
    [("codex", ".codex/config.toml", "mcp_servers"), ("cursor", ".cursor/mcp.json", "mcpServers")],
)
def test_installing_again_follows_the_home_and_keeps_the_users_additions(run, user, monkeypatch, client, path, key):
    own = {
        "codex": '[mcp_servers.company-brain]\ncommand = "brain"\ntimeout = 9 # mine\nenv.TZ = "UTC"\n',
        "cursor": '{"mcpServers": {"company-brain": {"timeout": 9, /* mine */ "env": {"TZ": "UTC"}}}}',
    }
    file = save(user / path, own[client])
    monkeypatch.setenv("BRAIN_HOME", "~/work")
    run("install", client, "--allow-write")
    entry = load(file)[key]["company-brain"]
    assert (entry["env"], entry["args"][-1]) == ({"TZ": "UTC", "BRAIN_HOME": str(user / "work")}, "--allow-write")
    monkeypatch.delenv("BRAIN_HOME")
    run("install", client)
    entry = load(file)[key]["company-brain"]
    assert (entry["env"], entry["args"][-1], entry["timeout"]) == ({"TZ": "UTC"}, client, 9)
    assert "mine" in file.read_text()


@pytest.mark.parametrize("entry", [{"url": "https://brain.example.com/mcp"}, {"env": {"BRAIN_TOKEN": "brain_narrow"}}])
def test_an_entry_with_its_own_identity_is_not_pointed_elsewhere(run, user, entry):
    save(user / ".cursor/mcp.json", json.dumps({"mcpServers": {"company-brain": entry}}))
    with pytest.raises(BrainError, match="brain uninstall cursor"):
        run("install", "cursor")


def test_the_hook_joins_the_users_own_hooks_and_leaves_without_them(run, user):
    own = {"hooks": [{"type": "command", "command": "date"}]}
    file = save(user / ".claude/settings.json", text := json.dumps({"hooks": {"SessionStart": [own]}}, indent=2))
    run("install", "claude-code", "--hook")
    run("install", "claude-code", "--hook", "--space", "/acme")
    run("install", "claude-code")
    hooks = json.loads(file.read_text())["hooks"]
    [ours] = hooks["UserPromptSubmit"]
    assert hooks["SessionStart"] == [own, ours]
    assert "hook claude-code --space /acme" in ours["hooks"][0]["command"]
    run("uninstall", "claude-code")
    assert file.read_text() == text


def test_a_team_is_reached_by_the_saved_login_and_no_token_is_written(run, user, monkeypatch):
    login = {"url": "http://127.0.0.1:9", "token": "brain_personal"}
    monkeypatch.setenv("BRAIN_URL", login["url"])
    monkeypatch.setenv("BRAIN_TOKEN", login["token"])
    with pytest.raises(BrainError, match=f"brain login {login['url']}"):
        run("install", "codex")
    save(Home.current().login_file, json.dumps(login))
    assert run("install", "codex").stderr.endswith(" --snapshot\n")
    assert load(user / ".codex/config.toml")["mcp_servers"]["company-brain"]["env"] == {"BRAIN_URL": login["url"]}


def test_the_logs_are_watched_into_the_private_space_only_when_asked(brain, run, user):
    save(user / ".codex/sessions/a.jsonl", '{"role": "user", "content": "Fix the refund job."}\n')
    (user / ".codex/archived_sessions").mkdir()
    run("install", "codex")
    run("install", "codex", "--watch", "--dry-run")
    assert brain.owner.get("/folders")["folders"] == []
    assert json.loads(run("install", "codex", "--watch", "--json").stdout)["changes"] == []
    folders = brain.owner.get("/folders")["folders"]
    assert [(folder["space"], folder["watched"]) for folder in folders] == [("/users/owner", True)] * 2


@pytest.mark.parametrize(
    ("flags", "said", "kept"),
    [([], "keeps a copy of each log", True), (["--no-snapshot"], "no longer served", False)],
)
def test_what_was_learned_outlives_a_watched_log(brain, run, user, flags, said, kept):
    decisions = ["We decided to drop the fax line.", "We decided to run the queues on Kafka."]
    project = user / ".claude/projects/-srv-shop"

    def write(name, text):
        save(project / name, json.dumps({"role": "user", "content": text}) + "\n")

    def remembered():
        brain.owner.post("/sync")
        brain.understand()
        return sorted(memory["statement"] for memory in brain.owner.get("/memories")["memories"])

    write("before.jsonl", decisions[0])
    told = run("install", "claude-code", "--watch", *flags).stderr
    assert "deletes its logs after 30 days" in told
    assert said in told
    write("after.jsonl", decisions[1])
    assert remembered() == decisions

    shutil.rmtree(project)
    assert remembered() == (decisions if kept else [])
    assert (decisions[1] in brain.pack("what do the queues run on?")["text"]) == kept


def test_on_a_terminal_it_asks_about_the_hook_and_the_logs(user):
    (user / ".claude/projects").mkdir(parents=True)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\nn\n")
    done = subprocess.run(
        [*BRAIN, "install", "claude-code"], stdin=terminal, capture_output=True, text=True, check=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert "projects into your private space, and keep copies?" in done.stderr
    assert done.stderr.index("with any secrets in it") < done.stderr.index("keep copies?")
    assert "UserPromptSubmit" in load(user / ".claude/settings.json")["hooks"]
    assert not (user / ".brain").exists()
