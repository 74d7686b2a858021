import base64
import subprocess
import tempfile
from threading import Event

import httpx2
import pytest

from connectors.sources.errors import BadCredentials, Misconfigured, Missing, Unreachable
from tests.sources.mirror import Mirror
from tests.sources.servers import Reply, run_fake

FILES = {
    "docs/pay & leave é.md": "# Pay\n\nRaises are in May.\n",
    "docs/old.md": "Soon gone.\n",
    "docs/.brainignore": "drafts/\n",
    "docs/drafts/plan.md": "A draft.\n",
    "docs/.hidden.md": "Hidden.\n",
    "docs/film.mp4": "Not read.\n",
    "docs2/other.md": "Elsewhere.\n",
}


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def commit(gitea, author, day, files):
    changes = [
        {"operation": "upload" if text else "delete", "path": path, "content": base64.b64encode(text.encode()).decode()}
        for path, text in files.items()
    ]
    people = {"author": {"name": author, "email": "someone@elm.test"}, "dates": {"author": f"{day}T09:00:00Z"}}
    return gitea.call("POST", "repos/root/handbook/contents", files=changes, **people)["commit"]["sha"]


def test_files_follow_the_tip_and_no_copy_stays(gitea, scratch, monkeypatch):
    gitea.call("POST", "user/repos", name="handbook", private=True)
    url = f"{gitea.base}/root/handbook.git"
    mirror = Mirror("git", url, gitea.token, only=("docs",))
    assert mirror.sync().problems
    first = commit(gitea, "Ann", "2026-03-01", FILES)
    mirror.sync()
    assert sorted(entry.path for entry in mirror.entries.values()) == ["docs/old.md", "docs/pay & leave é.md"]

    commands, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **options: commands.append(command) or popen(command, **options)
    )
    mirror.sync(thorough=True)
    assert [command[2] for command in commands] == ["init", "ls-remote"]

    commit(gitea, "Bob", "2026-04-01", {"docs/old.md": "", "docs/new.md": "Fresh.\n"})
    with mirror.open(seconds=60) as source, pytest.raises(Missing):
        source.read("docs/old.md")
    mirror.sync()
    (kept, _, link), (new, _, _) = mirror.find("May"), mirror.find("Fresh.")
    assert [(entry.author, entry.modified.month) for entry in mirror.entries.values()] == [("Ann", 3), ("Bob", 4)]
    assert list(mirror.entries.values()) == [kept, new]
    assert link == f"{gitea.base}/root/handbook/blob/{first}/docs/pay%20%26%20leave%20%C3%A9.md?plain=1#L3-L3"
    assert gitea.token not in str(commands)

    rename = {"operation": "rename", "from_path": "docs/new.md", "path": "docs/b c.md"}
    gitea.call("POST", "repos/root/handbook/contents", files=[rename])
    commit(gitea, "Bob", "2026-05-01", {"docs/new.md": "Another.\n"})
    mirror.sync()
    moved, another = mirror.find("Fresh.")[0], mirror.find("Another.")[0]
    assert (moved.id, moved.path, another.path) == (new.id, "docs/b c.md", new.path)

    with (
        Mirror("git", url, gitea.token, user="root", only=("docs", "doc")).open() as source,
        pytest.raises(Misconfigured, match=r"folders: doc$"),
    ):
        source.check()
    for token in (None, "0" * 40):
        with Mirror("git", url, token).open() as source, pytest.raises(BadCredentials):
            source.check()
    assert list(scratch.iterdir()) == []
    gitea.call("PATCH", "repos/root/handbook", private=False)
    assert "Raises are in May." in httpx2.get(link, follow_redirects=True).text


def test_a_host_that_serves_plain_files_is_refused(fake, scratch):
    fake.routes |= {"/a.git/info/refs": b"1" * 40 + b"\trefs/heads/main\n", "/a.git/HEAD": b"ref: refs/heads/main\n"}
    with Mirror("git", f"{fake.url}/a.git").open(seconds=20) as source, pytest.raises(Misconfigured, match="plain"):
        source.list_entries()


def test_a_redirect_is_not_followed(fake, scratch):
    with run_fake() as other:
        fake.routes["/a.git/info/refs"] = Reply(
            b"", 302, {"Location": f"{other.url}/a.git/info/refs?service=git-upload-pack"}
        )
        with pytest.raises(Misconfigured, match="redirects"):
            Mirror("git", f"{fake.url}/a.git").sync()
    assert other.calls == []


def test_a_silent_host_is_given_up_at_the_deadline(fake, scratch):
    released = Event()
    fake.routes["/a.git/info/refs"] = lambda _: released.wait()
    with Mirror("git", f"{fake.url}/a.git").open(seconds=0.3) as source, pytest.raises(Unreachable, match="in time"):
        source.read("a.md")
    released.set()


@pytest.mark.parametrize(
    "url", ["/srv/a.git", "file:///srv/a.git", "ext::a", "--help", "ssh://-x/a", "https://a:b@oak.test/a"]
)
def test_only_the_url_of_a_remote_repository_is_taken(url):
    with pytest.raises(Misconfigured):
        Mirror("git", url).open()
