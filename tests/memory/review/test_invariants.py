"""No memory without evidence, and no silent overwrite, whatever is done in whatever order."""

from contextlib import suppress
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from brain.errors import Conflict
from tests.memory.review.memories import agent_of, explain, forget, propose, resolve, review

STATEMENTS = st.sampled_from(
    [f"The refund window is {days} days." for days in (7, 14, 30)] + ["The office is in Leeds."]
)
CHOICES = st.integers(0, 20)


def test_nothing_is_lost_unsupported_or_trusted_unasked(brain):
    owner, spaces = brain.owner, count()

    class Memories(RuleBasedStateMachine):
        """`said` maps the artifact of each proposal that has not been forgotten to its words and its memory."""

        def __init__(self):
            super().__init__()
            self.space, self.said, self.memories = f"/run{next(spaces)}", {}, []

        @initialize()
        def disagree(self):
            self.propose("The refund window is 30 days.", by_agent=False)
            self.propose("The refund window is 14 days.", by_agent=True)

        @rule(statement=STATEMENTS, by_agent=st.booleans())
        def propose(self, statement, by_agent, **options):
            made = propose(agent_of(owner) if by_agent else owner, statement, space=self.space, **options)
            source = explain(owner, made)["sources"]
            [new] = {each["evidence"][0]["artifact_id"] for each in source} - self.said.keys()
            self.said[new] = statement

        @precondition(lambda self: self.memories)
        @rule(which=CHOICES, statement=STATEMENTS, by_agent=st.booleans())
        def revise(self, which, statement, by_agent):
            with suppress(Conflict):
                self.propose(statement, by_agent, revises=self._pick(self.memories, which)["id"])

        @precondition(lambda self: self.memories)
        @rule(which=CHOICES, verdict=st.sampled_from(["approve", "reject", "quarantine", "retract"]))
        def review(self, which, verdict):
            memory = self._pick(self.memories, which)
            with suppress(Conflict):
                review(owner, verdict, memory, was=memory["lifecycle"])

        @rule(which=CHOICES, how=st.sampled_from([0, 1, "both", "merge"]))
        def resolve(self, which, how):
            if conflicts := owner.get("/conflicts", space=self.space)["conflicts"]:
                conflict = self._pick(conflicts, which)
                merge = {"merge": "The refund window depends on the product."}
                keep = {"keep": conflict["memories"][how]["id"] if how in (0, 1) else how}
                with suppress(Conflict):
                    resolve(owner, conflict, **merge if how == "merge" else keep)
                    assert conflict not in owner.get("/conflicts", space=self.space)["conflicts"]

        @precondition(lambda self: self.said)
        @rule(which=CHOICES)
        def forget(self, which):
            forget(id := self._pick(list(self.said), which))
            del self.said[id]

        @invariant()
        def promise_holds(self):
            filters = ({"mode": "historical"}, {"lifecycle": "rejected"}, {"lifecycle": "quarantined"})
            self.memories = [
                m for each in filters for m in owner.get("/memories", space=self.space, **each)["memories"]
            ]
            cited = {}
            for why in (explain(owner, memory) for memory in self.memories):
                check_is_accounted_for(why)
                cited |= {c["artifact_id"]: c["quote"] for source in why["sources"] for c in source["evidence"]}
            assert cited == self.said

        def _pick(self, items, which):
            return items[which % len(items)]

    run_state_machine_as_test(Memories, settings=settings(max_examples=4, stateful_step_count=12))


def check_is_accounted_for(why):
    memory, history = why["memory"], [event for event in why["history"] if event["memory_id"] == why["memory"]["id"]]
    assert memory["evidence"]
    assert len({source["statement"] for source in why["sources"]}) == 1
    assert memory["lifecycle"] in {event["lifecycle"] for event in history}
    if memory["lifecycle"] == "superseded":
        assert len(why["revisions"]) > 1
    if all(source["agent"] for source in why["sources"]):
        assert memory["authority"] == "agent"
        assert memory["lifecycle"] != "active" or any(event["kind"] == "reviewed" for event in history)
