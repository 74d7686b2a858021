from uuid import uuid4

from brain.retrieval.ranking import THOROUGH


def test_a_query_keeps_to_its_session_however_well_others_match(brain):
    brain.log(
        "busy.jsonl",
        *(("Ana", f"Why did the nightly export fail in run {n}? See export.py") for n in range(THOROUGH.depth + 5)),
    )
    brain.log("quiet.jsonl", ("Ben", "The disk was full, so the export failed."), ("assistant", "I cleared it."))
    brain.log("other.jsonl", ("Ben", "Please order more flour."))
    brain.load(brain.folder)
    sessions = {each["title"]: each["id"] for each in brain.owner.get("/sessions")["sessions"]}
    _, other, quiet = sessions.values()

    def found(session, query="why did the nightly export fail?"):
        return [each["session_id"] for each in brain.owner.get("/episodes", query=query, session=session)["episodes"]]

    assert found(quiet) == [quiet]
    assert found(other) == found(other, "export.py") == found(uuid4()) == []
