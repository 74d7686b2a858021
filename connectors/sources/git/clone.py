"""A throwaway clone, made with the `git` program. It has no work tree, and fetches a file only when that is read.

The token reaches git in its environment, as a header for the repository's URL alone, and git follows no redirect. The
machine's own git settings are not read, so no credential helper or rewritten URL applies.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from connectors.base import Unreadable
from connectors.sources.base import Config
from connectors.sources.client import TOO_SLOW, count_seconds_left, parse_base, write_authorization
from connectors.sources.errors import BadCredentials, Limited, Misconfigured, Unreachable

COMMAND_SECONDS = 1800
WHOLE_HISTORY = 2**31 - 1
PREFIX = "company-brain-git-"
ABANDONED_SECONDS = 86400

_SSH_URL = re.compile(r"ssh://(?:\w[\w.-]*@)?\w[\w.-]*(?::\d+)?/[\w.~/-]+|\w[\w.-]*@\w[\w.-]*:[\w.~/][\w.~/-]*")
_INHERITED = ("PATH", "SSH_AUTH_SOCK", "GIT_SSL_CAINFO", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
_FAILURES: dict[str, tuple[type[Unreachable], str]] = {
    r"could not read Username|Authentication failed|error: 40[13]|Permission denied": (
        BadCredentials,
        "the host refuses the credentials; check the token, and give --user where the host needs one, as GitHub does",
    ),
    r"error: 429": (Limited, "the host limits calls; it will be tried again"),
    r"error: 30\d": (
        Misconfigured,
        "the host redirects, which is not followed; give the URL that it shows for cloning",
    ),
    r"not found|not valid|not appear to be a git": (
        Misconfigured,
        "there is no such repository, or it is hidden from the token",
    ),
    r"dumb http": (Misconfigured, "the host serves the repository as plain files; use one that runs a git server"),
    r"Host key verification": (Misconfigured, "the host's SSH key is not known; add it to the server's known_hosts"),
}


class Clone:
    def __init__(self, url: str, config: Config, deadline: float | None) -> None:
        if not _SSH_URL.fullmatch(url):
            parse_base(url, config)
        self._deadline = deadline
        self._folder: Path | None = None
        self._settings = {
            "remote.origin.url": url,
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "60",
            "gc.auto": "0",
            "maintenance.auto": "false",
        }
        if authorization := write_authorization(config):
            self._settings["http.extraHeader"] = f"Authorization: {authorization}"

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder = None

    def find_tip(self) -> str | None:
        """The default branch's last commit, if it has one."""
        return self.run("ls-remote", "origin", "HEAD").decode().partition("\t")[0] or None

    def fetch(self, *, with_history: bool) -> str:
        """Returns the tip. A host that cannot leave the files out sends them too.

        Giving a depth makes git refuse a host that serves only plain files. From such a host, a partial clone would
        start a fetch for each object that it lacks, and that fetch another, without end.
        """
        depth = f"--depth={WHOLE_HISTORY if with_history else 1}"
        self.run("fetch", "--quiet", "--no-tags", "--filter=blob:none", depth, "origin", "HEAD")
        return self.run("rev-parse", "FETCH_HEAD").decode().strip()

    def run(self, *arguments: str) -> bytes:
        if self._folder is None:
            _remove_abandoned()
            self._folder = Path(mkdtemp(prefix=PREFIX))
            self.run("init", "--quiet", "--bare", "--template=", ".")
        try:
            process = subprocess.Popen(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self._folder,
                env=self._make_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Misconfigured("git is not installed; install it for the API and the workers") from None
        with process:
            try:
                output, errors = process.communicate(timeout=count_seconds_left(self._deadline, COMMAND_SECONDS))
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)  # with the helpers that it has started
                raise Unreachable(TOO_SLOW) from None
        if process.returncode:
            raise _explain(errors.decode(errors="replace"))
        return output

    def _make_environment(self) -> dict[str, str]:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        for index, (key, value) in enumerate(self._settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment | {
            "GIT_CONFIG_COUNT": str(len(self._settings)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "http:https:ssh",
            "GIT_SSH_COMMAND": "ssh -o BatchMode=yes",
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
        }


def _explain(errors: str) -> Unreadable:
    """Git's own words are not repeated, since the host writes some of them."""
    for pattern, (failure, message) in _FAILURES.items():
        if re.search(pattern, errors):
            return failure(message)
    return Unreachable("git cannot fetch from the host; check the URL and network")


def _remove_abandoned() -> None:
    """A process that is killed leaves its clone behind."""
    for folder in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                shutil.rmtree(folder)
