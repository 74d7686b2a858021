"""Claude Code's hook: a pack for a prompt, or the resume pack for a new session.

The prompt waits for it, so it has a deadline that covers everything, and any failure is silence. A stopped local brain
is noticed without a request. A team server that does not answer costs one deadline, and is then left alone for a while.
"""

import json
import re
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from brain.client.discovery import configured_server, connect
from brain.client.transport import Json
from brain.errors import Unavailable
from brain.home import Home

EVENTS = ("UserPromptSubmit", "SessionStart")
AGENT = "claude-code-hook"
PAUSE_SECONDS = 120
LONGEST_PROMPT = 20_000
LONGEST_TASK = 2000

# A slash command (a path has a second slash), a shell command, or a tagged message from Claude Code itself.
_NOT_A_REQUEST = re.compile(r"/[\w:.-]+(\s|$)|!|<[a-z]+[-_][a-z_-]+[\s>]")
_SMALL_TALK = re.compile(
    r"a|again|ahead|all|and|carry|commit|continue|do|done|fine|fix|go|going|good|great|hello|hi|is|it|keep|let|lgtm|"
    r"looks|me|next|no|now|ok|okay|on|please|proceed|push|run|s|sounds|stop|sure|thank|thanks|that|the|then|this|to|"
    r"try|yeah|yep|yes|you"
)


@dataclass(frozen=True)
class Hook:
    space: str | None
    tokens: int
    seconds: float

    def answer(self, read_event: Callable[[], bytes]) -> str:
        """What to print, which is often nothing."""
        pause = Home.current().path / "hook-paused"
        if pause.exists() and 0 <= time.time() - pause.stat().st_mtime < PAUSE_SECONDS:
            raise Unavailable(f"the server did not answer a moment ago; delete {pause} to try again now")
        try:
            return _run_with_deadline(self.seconds, lambda: self._reply(json.loads(read_event())))
        except TimeoutError:
            if configured_server(Home.current()):
                Home.current().write_private(pause, "")
            raise Unavailable(f"no answer in {self.seconds:g} seconds") from None

    def _reply(self, event: Json) -> str:
        if (name := event["hook_event_name"]) not in EVENTS:
            return ""
        project = str(project_root(Path(event["cwd"]))) if event.get("cwd") else None
        text = self._resume(project) if name == "SessionStart" else self._pack(event["prompt"], project)
        return text and json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})

    def _resume(self, project: str | None) -> str:
        brain = connect(start=False).as_agent(AGENT)
        reply = brain.post("/resume", space=self.space, tokens=self.tokens, project=project)
        return "" if reply["empty"] else str(reply["text"])

    def _pack(self, prompt: str, project: str | None) -> str:
        prompt = prompt.strip()[:LONGEST_PROMPT]
        if not is_a_request(prompt):
            return ""
        brain = connect(start=False).as_agent(AGENT)
        from connectors.secrets import mask

        # A pack keeps its task, and people paste keys into prompts.
        pack = brain.context(mask(prompt)[:LONGEST_TASK], space=self.space, tokens=self.tokens, project=project)
        has_content = pack["evidence"] or pack["memories"] or pack["conflicts"]
        return pack["text"] if has_content and not pack["abstained"] else ""


def main(arguments: Sequence[str]) -> None:
    about = "Read a hook's JSON on stdin, and print a pack if one is relevant. A failure is only noted on stderr."
    parser = ArgumentParser(prog="brain hook claude-code", description=about, allow_abbrev=False)
    parser.add_argument("--space", help="Only this space and those below it.")
    parser.add_argument("--tokens", type=int, default=800, help="The budget for the pack's text. Default: 800.")
    parser.add_argument("--seconds", type=float, default=3, help="The longest that a prompt may wait. Default: 3.")
    hook = Hook(**vars(parser.parse_args(arguments)))
    try:
        if answer := hook.answer(read_stdin):
            print(answer)
    except Exception as error:
        from connectors.cleaning import one_line

        with suppress(OSError):
            print(one_line(f"brain: no pack: {type(error).__name__}: {error}", limit=1000), file=sys.stderr)


def project_root(cwd: Path) -> Path:
    """An agent may be anywhere in its repository. One that holds a whole home folder's dotfiles is not a project."""
    cwd, home = cwd.resolve(), Path.home().resolve()
    for folder in (cwd, *cwd.parents):
        if (folder / ".git").exists() and not home.is_relative_to(folder):
            return folder
    return cwd


def is_a_request(prompt: str) -> bool:
    telling = [word for word in re.findall(r"\w+", prompt.lower()) if not _SMALL_TALK.fullmatch(word)]
    return len(telling) >= 2 and not _NOT_A_REQUEST.match(prompt)


def read_stdin() -> bytes:
    """Unbuffered, since Python cannot exit while an abandoned thread holds the lock of stdin's buffer."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        return stdin.readall()


def _run_with_deadline(seconds: float, work: Callable[[], str]) -> str:
    """A socket's timeout bounds neither a name lookup nor a reply that trickles, so the work is abandoned instead."""
    outcome: Future[str] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome.result(seconds)
