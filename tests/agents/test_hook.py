import json
import os
import socket
import subprocess

import pytest
from sqlalchemy import select

from brain.agents.hook import Hook, is_a_request, project_root
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import BRAIN

RULE = "We decided that refunds take 30 days."
PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/", "prompt": "how long do refunds take?"}


def hook(event, *flags, **env):
    stdin = event if isinstance(event, str) else json.dumps(event)
    command = [*BRAIN, "hook", "claude-code", *flags]
    return subprocess.run(command, input=stdin, env=os.environ | env, capture_output=True, text=True, check=True)


def test_the_installed_hook_attaches_what_a_read_only_agent_may_see(brain, run, user):
    brain.load(brain.write("refunds.md", RULE))
    brain.load(brain.write("secret.md", "Refunds for the board take 2 days."), classification="confidential")
    run("install", "claude-code", "--hook")
    [group] = json.loads((user / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    command = group["hooks"][0]["command"].replace(" || true", " --seconds 60")
    shell = {name: value for name, value in os.environ.items() if not name.startswith("BRAIN_")}
    event = json.dumps(PROMPT | {"prompt": "how long do refunds take? password=Zx81kq7Lm2"})
    done = subprocess.run(command, shell=True, input=event, env=shell, capture_output=True, text=True, check=True)

    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["hookEventName"] == "UserPromptSubmit"
    assert RULE in answer["additionalContext"]
    assert "board" not in answer["additionalContext"]
    assert brain.owner.get("/audit", agent="claude-code-hook")["entries"][0]["event"] == "pack"
    with transaction() as db:
        assert "Zx81kq7Lm2" not in db.scalars(select(t.Pack)).one().request["task"]

    unrelated = hook(PROMPT | {"prompt": "rename the penguin sprite"}, "--seconds", "60")
    assert unrelated.stdout + unrelated.stderr == ""


def test_a_session_starts_with_the_resume_pack_if_there_is_one(brain):
    def start(space):
        event = json.dumps({"hook_event_name": "SessionStart", "source": "startup"}).encode()
        return Hook(space, tokens=800, seconds=60).answer(lambda: event)

    brain.owner.post("/memories", statement=RULE, type="decision", space="/acme")
    brain.owner.post("/memories", statement=RULE, type="decision", space="/board", classification="confidential")
    answer = json.loads(start("/acme"))["hookSpecificOutput"]
    assert (answer["hookEventName"], RULE in answer["additionalContext"]) == ("SessionStart", True)
    assert start("/board") == ""


@pytest.mark.parametrize("name", ["UserPromptSubmit", "SessionStart"])
def test_the_repository_that_the_agent_is_in_comes_first(brain, name):
    rules = {"shop": "We decided that refunds are paid in vouchers.", "blog": "We decided that refunds need a receipt."}
    for project, rule in rules.items():
        brain.write(f"{project}/docs/refunds.md", rule)
        (brain.folder / project / ".git").mkdir()
    brain.load(brain.folder)
    for own, other in (("shop", "blog"), ("blog", "shop")):
        event = {"hook_event_name": name, "cwd": str(brain.folder / own / "src"), "prompt": "what about refunds?"}
        text = Hook(None, tokens=800, seconds=60).answer(json.dumps(event).encode)
        assert text.index(rules[own]) < text.index(rules[other])


def test_a_repository_of_dotfiles_is_not_the_project(user):
    (user / ".git").mkdir()
    assert project_root(user / "notes") == user / "notes"


@pytest.mark.parametrize("event", [PROMPT, "{not json"])
def test_a_failure_is_silent_and_starts_no_brain(user, event):
    done = hook(event)
    assert (done.stdout, done.stderr.startswith("brain: no pack"), list(user.iterdir())) == ("", True, [])


def test_a_server_that_never_answers_costs_one_deadline_and_is_then_left_alone(user):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        team = {"BRAIN_URL": f"http://127.0.0.1:{mute.getsockname()[1]}", "BRAIN_TOKEN": "t"}
        first, second = (hook(PROMPT, "--seconds", "0.2", **team) for _ in range(2))
    assert first.stdout + second.stdout == ""
    assert "no answer in 0.2 seconds" in first.stderr
    assert "did not answer a moment ago" in second.stderr


def test_commands_and_small_talk_ask_for_nothing():
    idle = ["", "ok, go ahead and commit it", "Thanks!", "/review the billing code", "!git log -3"]
    asked = ["refund policy?", "/etc/billing.conf has the wrong port", "<div> breaks the invoice page"]
    assert [each for each in [*idle, "<task-notification> build done", *asked] if is_a_request(each)] == asked
