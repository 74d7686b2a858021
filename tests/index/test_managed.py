import pytest

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import command
from brain.errors import Invalid
from brain.evidence.quotes import Quoter
from brain.index import managed
from brain.jobs import queue
from brain.store import tables as t
from brain.store.postgres import transaction
from policies.facts import Classification
from tests.harness import quotes

RULE = "We decided that refunds take 30 days.\nSupport agreed."


def test_text_born_in_the_brain_is_a_source_that_yields_no_memory(brain):
    with command(Caller("owner")) as change:
        scope = scope_id(change, Scope("/acme", Classification.INTERNAL))
        row = managed.keep_text(change, scope, RULE, title="Refunds")
        [quote] = Quoter(change).quote([row])
        queue.enqueue(change.db, [id := quote.artifact.id], t.Stage.ENRICH)
    assert brain.understand()["total"] == 0
    [result] = brain.search("refunds")
    assert (result["quote"], result["uri"]) == (RULE, f"brain://{id}")
    assert brain.search("refunds", brain.user("ana", read="/other")) == []
    with pytest.raises(Invalid, match="stays"):
        brain.owner.post(f"/artifacts/{id}/move", space="/other")

    with transaction() as db:
        managed.set_searchable(db, id, False)
    assert brain.search("refunds") == brain.owner.get("/artifacts")["artifacts"] == []
    assert brain.owner.post("/inspect", artifact_id=id, locator=result["locator"])["quote"] == RULE
    with transaction() as db:
        managed.set_searchable(db, id, True)
    assert quotes(brain.search("money back")) == [RULE]
    assert brain.owner.get("/memories")["memories"] == []
