"""Each kind of service against its stand-in, from `brain connect` to `brain disconnect`."""

import base64
import re

from tests.harness import quotes
from tests.sources.mirror import Mirror
from tests.sources.servers import BACKLOT_PATHS, BACKLOT_TOKEN, Backlot, run_gitea
from tests.sources.test_backlot import MARK, PEOPLE, find_listed, find_shown, generate


def connect(brain, kind, url, token, *options):
    return brain.cli_json("connect", kind, "--url", url, "--space", f"/{kind}", *options, BRAIN_SOURCE_TOKEN=token)


def link_the_rest(brain, connection):
    """As an admin would, where the service gives no emails."""
    accounts = f"/connections/{connection['id']}/accounts"
    for account in brain.owner.get(accounts)["accounts"]:
        if not account["user"] and (email := f"{account['name'].lower()}@oak.test") in PEOPLE:
            brain.owner.post(accounts, account=account["id"], user=email)


def find_marks(brain, client, kind):
    found = brain.search("the figure is", client, exact=True, space=f"/{kind}", limit=100)
    assert all(cited["link"] and cited["author"] and cited["time"] for cited in found)
    return set(MARK.findall(" ".join(quotes(found))))


def test_people_find_what_backlot_shows_them_before_and_after_revokes_edits_and_deletions(brain, tmp_path):
    clients = {email: brain.user(email, read="/") for email in PEOPLE}
    with Backlot(tmp_path) as backlot:
        connections = {}
        for seed in (1, 2):
            records, departments = generate(seed)
            records = [record for record in records if re.search("-[01]-", record["doc_id"])]
            backlot.load(records, departments)
            connections = connections or {
                kind: connect(brain, kind, backlot.url(kind), BACKLOT_TOKEN) for kind in BACKLOT_PATHS
            }
            brain.cli("sync")
            for kind, connection in connections.items():
                link_the_rest(brain, connection)
                mirror = Mirror(kind, backlot.url(kind), BACKLOT_TOKEN)
                mirror.sync()
                listed = find_listed(kind, [record for record in records if record["doc_id"].startswith(kind)])
                finds = {email: find_marks(brain, client, kind) for email, client in clients.items()}
                assert any(finds.values()), kind
                for email, found in finds.items():
                    shown = find_shown(backlot, mirror, email)
                    assert shown & listed <= found <= shown, (kind, email)
    for connection in brain.cli_json("connections")["connections"]:
        assert connection["items"] == {"total": 6, "waiting": 0, "failed": 0}
        brain.owner.delete(f"/connections/{connection['id']}")
    assert all(client.get("/artifacts")["artifacts"] == [] for client in clients.values())


def test_a_repository_and_its_issues_follow_a_real_gitea(brain):
    ann, bob = brain.user("ann@oak.test", read="/"), brain.user("bob@oak.test", read="/")

    def grep(words):
        return [quotes(brain.search(words, client, exact=True)) for client in (ann, bob)]

    with run_gitea() as gitea:
        for name in ("ann", "bob"):
            gitea.add_user(name)
        repo = "repos/root/vault"
        gitea.call("POST", "user/repos", name="vault", private=True, auto_init=True)
        gitea.call("PUT", f"{repo}/collaborators/ann", permission="write")
        gitea.call("POST", f"{repo}/issues", title="Slow", body="We decided that the search gets an index.")
        files = {
            "rules.md": b"# Refunds\n\nRefunds take 30 days.\n",
            "costs.csv": b"Item,Cost\nTea,4\nJam,5\n",
            "torn.pdf": b"torn",
        }
        for name, data in files.items():
            last = gitea.call("POST", f"{repo}/contents/{name}", content=base64.b64encode(data).decode())
        github = connect(brain, "github", gitea.url, gitea.token)
        git = connect(brain, "git", f"{gitea.base}/root/vault.git", gitea.token, "--user", "root")
        assert (github["notice"], "lists no readers" in git["notice"]) == (None, True)
        brain.owner.post("/sync")
        brain.understand()
        assert [row["name"] for row in ann.get("/artifacts", status="failed")["artifacts"]] == ["torn.pdf"]
        link_the_rest(brain, github)
        assert [len(found) for found in grep("gets an index")] == [1, 0]
        assert grep("Refunds take") == [["Refunds take 30 days."]] * 2

        [table] = bob.get("/tables")["tables"]
        assert bob.post("/query", tables={"t": table["id"]}, sql="SELECT sum(Cost) FROM t")["rows"] == [[9]]
        assert [heading["title"] for heading in bob.get("/browse", path="rules.md")["outline"]] == ["Refunds"]

        gitea.call("DELETE", f"{repo}/contents/torn.pdf", sha=last["content"]["sha"])
        gitea.call("DELETE", f"{repo}/collaborators/ann")
        gitea.call("PUT", f"{repo}/collaborators/bob", permission="read")
        brain.owner.delete(f"/artifacts/{table['artifact_id']}")
        brain.cli("sync")
        link_the_rest(brain, github)
        assert [len(found) for found in grep("gets an index")] == [0, 1]
        assert [row["name"] for row in ann.get("/artifacts")["artifacts"]] == ["README.md", "rules.md"]
    brain.cli("disconnect", git["id"])
    assert ann.get("/artifacts")["artifacts"] == []
