from dataclasses import replace

from benchmarks.cluster import WORKERS, running
from tests.harness import quotes

NOTES = {f"{number}.md": f"Locker {number} holds {number * 7} spare keys." for number in range(1, 21)}


def test_two_apis_and_two_workers_share_a_database_and_a_bucket(tmp_path):
    def search(api):
        return api.post("/search", query="locker 13", space="/acme")["results"]

    with running(tmp_path) as cluster:
        here, there = cluster.apis
        cluster.load("/acme", {name: text.encode() for name, text in NOTES.items()})
        assert tuple(cluster.steps()) == WORKERS
        assert cluster.repeated_jobs() == 0
        assert quotes(search(there))[0] == NOTES["13.md"]
        assert search(here) == search(there)

        rule = {"subject": "user:ana", "action": "read", "space": "/acme"}
        here.post("/policy", edits=[{"op": "add_user", "name": "ana"}, {"op": "allow", **rule}])
        ana = replace(there, token=here.post("/tokens", user="ana")["token"])
        assert search(ana) == search(here)
        here.post("/policy", edits=[{"op": "revoke", **rule}])
        assert search(ana) == []
        assert there.get("/audit/verify")["intact"]

        again = here.post("/understand", ids=[search(here)[0]["artifact_id"]])
        cluster.wait("/acme", again["since"])
        assert cluster.repeated_jobs() == 1
        assert cluster.errors() == []
